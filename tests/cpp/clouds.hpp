// The data of the search tests.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/random.hpp"
#include "naive.hpp"

namespace dimscope::oracle {

/// A size from 1 up, with every order of magnitude equally likely.
inline std::size_t up_to(Random& random, double most) {
  return static_cast<std::size_t>(std::pow(most, random.uniform()));
}

/// A curved sheet of the given dimension.
inline Cloud sheet(std::size_t rows, std::size_t columns, std::size_t dimension, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> map(dimension * columns);
  for (double& weight : map) weight = random.normal() / std::sqrt(static_cast<double>(dimension));
  Cloud cloud{rows, columns, std::vector<double>(rows * columns)};
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t latent = 0; latent < dimension; ++latent) {
      const double position = random.normal();
      for (std::size_t column = 0; column < columns; ++column)
        cloud.at(row, column) += position * map[latent * columns + column];
    }
  }
  for (double& value : cloud.values) value /= 1 + std::abs(value) / 3;
  return cloud;
}

/// Changes a value, given its row and column.
using Hazard = std::function<double(const Cloud& cloud, std::size_t row, std::size_t column)>;

inline const std::vector<std::pair<std::string, Hazard>>& hazards() {
  static const std::vector<std::pair<std::string, Hazard>> all{
      {"none", [](auto& c, auto row, auto column) { return c.row(row)[column]; }},
      {"ties", [](auto& c, auto row, auto column) { return std::round(c.row(row)[column]); }},
      {"duplicates",
       [](auto& c, auto row, auto column) { return c.row(row % 3 == 0 ? row % 7 : row)[column]; }},
      {"offset", [](auto& c, auto row, auto column) { return c.row(row)[column] + 1e9; }},
      {"tiny", [](auto& c, auto row, auto column) { return c.row(row)[column] * 1e-30; }},
      {"huge", [](auto& c, auto row, auto column) { return c.row(row)[column] * 1e30; }},
      {"far outliers",
       [](auto& c, auto row, auto column) { return c.row(row)[column] * (row % 97 == 0 ? 1e25 : 1); }},
      {"tight clusters",
       [](auto& c, auto row, auto column) { return c.row(row % 5)[column] + c.row(row)[column] * 1e-4; }},
      {"clusters below float32",
       [](auto& c, auto row, auto column) { return c.row(row % 3)[column] + c.row(row)[column] * 1e-10; }},
      {"many scales", [](auto& c, auto row,
                         auto column) { return std::ldexp(c.row(row)[column], static_cast<int>(row % 40)); }},
      {"sorted",
       [](auto& c, auto row, auto column) { return c.row(row)[column] / 20 + static_cast<double>(row); }},
      {"equidistant", [](auto& c, auto row, auto column) { return row % c.columns == column ? 1.0 : 0.0; }},
  };
  return all;
}

inline Cloud with(const Hazard& hazard, const Cloud& cloud) {
  Cloud changed = cloud;
  for (std::size_t row = 0; row < cloud.rows; ++row) {
    for (std::size_t column = 0; column < cloud.columns; ++column)
      changed.at(row, column) = hazard(cloud, row, column);
  }
  return changed;
}

}  // namespace dimscope::oracle
