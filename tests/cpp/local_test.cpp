#include <gtest/gtest.h>

#include <algorithm>

#include "core/inertia.hpp"
#include "core/random.hpp"
#include "dimscope/dimscope.hpp"

namespace dimscope {
namespace {

TEST(Inertia, CountsPastAZeroPivot) {
  Matrix matrix(3, 3);  // Its eigenvalues are 5, 3 and 1.
  matrix[0][0] = matrix[1][1] = 2;
  matrix[1][0] = 1;
  matrix[2][2] = 5;
  EXPECT_NEAR(largest_eigenvalue(matrix), 5, 1e-9);
  EXPECT_EQ(count_eigenvalues_above(matrix, 0.5), 3);
  EXPECT_EQ(count_eigenvalues_above(matrix, 2), 2);
  EXPECT_EQ(count_eigenvalues_above(matrix, 4), 1);
}

TEST(LocalDimension, EveryEstimatorFindsAPlaneAtEveryKindOfResolution) {
  constexpr std::size_t kRows = 300;
  constexpr std::size_t kColumns = 27;
  Random random(1);
  std::vector<double> values(kRows * kColumns);
  for (std::size_t row = 0; row < kRows; ++row) {
    values[row * kColumns] = random.uniform();
    values[(row + 1) * kColumns - 1] = random.uniform();
  }
  const Points points(values.data(), kRows, kColumns);
  const Input against = Input::against(Points(values.data(), 40, kColumns), points);
  for (const Request& request : all_methods(Task::local)) {
    for (const Fields& parameters :
         {Fields{{"k", std::int64_t{25}}, {"smooth", std::int64_t{3}}},
          Fields{{"k", std::int64_t{30}}, {"group_size", std::int64_t{45}}}, Fields{{"radius", 0.17}}}) {
      EXPECT_NEAR(local_dimension(points, request.method, parameters).value, 2, 0.4) << request.method;
      EXPECT_NEAR(local_dimension(against, request.method, parameters).value, 2, 0.4) << request.method;
    }
  }
}

}  // namespace
}  // namespace dimscope
