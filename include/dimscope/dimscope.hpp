#pragma once

#include "dimscope/analysis.hpp"
#include "dimscope/calibration.hpp"
#include "dimscope/datasets.hpp"
#include "dimscope/error.hpp"
#include "dimscope/graph.hpp"
#include "dimscope/method.hpp"
#include "dimscope/options.hpp"
#include "dimscope/outliers.hpp"
#include "dimscope/parameters.hpp"
#include "dimscope/points.hpp"
#include "dimscope/result.hpp"
#include "dimscope/scale.hpp"
