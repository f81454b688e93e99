"""Write synthetic points of known dimension. Without NAME, list the data sets.

Data with outliers gets a column `label`, 1 for an outlier, except in an NPY file.

examples:
  dimscope generate M7_Roll -n 2500 -o roll.csv
  dimscope generate sphere --dimension 5 --noise 0.01 -o sphere.npy
"""

import argparse

from dimscope import InputError, datasets
from dimscope.cli import inputs, options
from dimscope.cli.terminal import print_table
from dimscope.io import write_points


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="the data set")
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv, .tsv, .parquet or .npy file")
    options.add_parameters(parser, {each.name: each.parameters for each in datasets.generators()})
    options.add_threads_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.name is None:
        generators = datasets.generators()
        print_table(
            [
                ("name", [each.name for each in generators]),
                ("dimension", [str(each.dimension or "any") for each in generators]),
                ("columns", [str(each.columns or "any") for each in generators]),
                ("", [each.summary for each in generators]),
            ]
        )
        return
    if arguments.output is None:
        raise InputError("name the file to write with -o FILE")
    inputs.check_table_destination(arguments)
    data = inputs.call(datasets.generate, arguments.name, arguments)
    write_points(arguments.output, data.points, labels=data.labels)
    rows, columns = data.points.shape
    dimensions = " and ".join(map(str, dict.fromkeys(data.dimensions.tolist())))
    print(f"Wrote {arguments.output}: {rows:,} rows, {columns} columns, dimension {dimensions}")
