#!/bin/sh
# Runs the three jobs on scikit-learn's handwritten digits, in the folder given.
set -eu
mkdir -p "$1"
cd "$1"
python -c '
from sklearn.datasets import load_digits
import numpy as np
digits = load_digits()
np.savetxt("digits.csv", digits.data, fmt="%d", delimiter=",", header=",".join(digits.feature_names), comments="")'

for job in "dimension digits.csv" "local digits.csv -o lid.csv" "outliers digits.csv --top 5"; do
  printf '\n$ dimscope %s\n' "$job"
  # shellcheck disable=SC2086
  dimscope $job
done
