#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "core/random.hpp"
#include "dimscope/dimscope.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kSampleRows = 2000;
constexpr std::size_t kSampleColumns = 4;

/// Gaussian rows. The first lies far out in column 2, and the last thirty are copies.
std::vector<double> sample() {
  std::vector<double> values(kSampleRows * kSampleColumns);
  Random random(1);
  std::ranges::generate(values, [&] { return random.normal(); });
  values[2] = 100;
  std::fill(values.end() - 30 * kSampleColumns, values.end(), 0.5);
  return values;
}

TEST(Outliers, EveryMethodFlagsAFarRowFittedOrNew) {
  const std::vector<double> values = sample();
  const Points all(values.data(), kSampleRows, kSampleColumns);
  const Points first(values.data(), 2, kSampleColumns);
  const Points rest(&values[kSampleColumns], kSampleRows - 1, kSampleColumns);
  for (const Request& request : all_methods(Task::outliers)) {
    for (const Input& input : {Input(all), Input::against(first, rest)}) {
      const Result result = outliers(input, request.method, {{"cut", true}});
      EXPECT_GT(result.values[0], result.details.real("threshold")) << request.method;
      EXPECT_LT(result.values[1], result.details.real("threshold")) << request.method;
    }
  }
}

TEST(Outliers, ReasonsNameTheColumnAndCountCopies) {
  const std::vector<double> values = sample();
  const std::vector<std::size_t> rows{0, kSampleRows - 1};
  const std::vector<Reason> reasons =
      outlier_reasons(Points(values.data(), kSampleRows, kSampleColumns), rows);
  EXPECT_EQ(reasons.at(0).columns.at(0).column, 2U);
  EXPECT_EQ(reasons.at(0).columns.at(0).value, 100);
  EXPECT_EQ(reasons.at(0).neighbors.size(), 5U);
  EXPECT_EQ(reasons.at(1).copies, 29U);
}

}  // namespace
}  // namespace dimscope
