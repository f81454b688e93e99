#include "core/special.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <utility>

namespace dimscope {
namespace {

TEST(Special, MatchesScipy) {
  const std::pair<double, double> cases[] = {
      {log_gamma(7.5), 7.53436423676},
      {digamma(0.3), -3.5025242222},
      {trigamma(2.5), 0.4903577561},
      {trigamma(1e6), 1.0000005e-06},
      {regularized_beta(1.5, 0.5, 0.75), 0.391002218956},
      {chi_square_upper_quantile(2e6, 0.025), 2003921.82193},
      {chi_square_upper_quantile(1, 1e-6), 23.9281269769},
      {chi_square_upper_quantile(4, 1e-40), 193.37030661},
      {scaled_bessel_i0(800), 0.0141069450059},
      {scaled_bessel_i1(1.8), 0.217726278786},
      {lambert_w(1e-9), 9.99999999e-10},
      {lambert_w(1e20), 42.3067550917},
  };
  for (const auto& [value, expected] : cases) EXPECT_NEAR(value / expected, 1, 1e-7) << expected;
}

TEST(Special, FindsARootInFewStepsOrTheNearerEnd) {
  int calls = 0;
  const auto falling = [&](double x) {
    ++calls;
    return 2 - x * x * x;
  };
  EXPECT_NEAR(find_root(falling, 0, 10), std::cbrt(2), 1e-13);
  EXPECT_LT(calls, 20);
  EXPECT_EQ(find_root(falling, 0, 1), 1);
  EXPECT_EQ(find_root(falling, 2, 3), 2);
}

}  // namespace
}  // namespace dimscope
