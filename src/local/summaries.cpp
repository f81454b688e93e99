#include "local/summaries.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"

namespace dimscope {
namespace {

/// The finite values in rising order. Spreading them over buckets first is several times faster than a
/// comparison sort, which would take as long as the search does in few columns.
std::vector<double> sorted_finite(std::span<const double> values) {
  std::vector<double> finite(values.begin(), values.end());
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  if (finite.empty()) return finite;
  const auto range = std::ranges::minmax(finite);
  if (range.min == range.max) return finite;
  const std::size_t buckets = std::min<std::size_t>(2 * finite.size(), std::size_t{1} << 20);
  const double scale = static_cast<double>(buckets - 1) / (range.max - range.min);
  const auto bucket_of = [&](double value) { return static_cast<Id>((value - range.min) * scale); };
  std::vector<Id> ends(buckets + 1);
  for (const double value : finite) ++ends[bucket_of(value) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<double> sorted(finite.size());
  for (const double value : finite) sorted[ends[bucket_of(value)]++] = value;
  Id begin = 0;
  for (const Id end : ends) {
    if (end - begin > 1) std::sort(sorted.begin() + begin, sorted.begin() + end);
    begin = end;
  }
  return sorted;
}

}  // namespace

std::vector<double> log_lids(std::span<const double> lids, Executor& executor) {
  std::vector<double> logs(lids.size());
  executor.for_each("summaries", lids.size(), grain_for(4),
                    [&](std::size_t i) { logs[i] = std::log(lids[i]); });
  return logs;
}

double dispersion(std::span<const double> values) {
  const std::vector<double> sorted = sorted_finite(values);
  if (sorted.size() < 2) return NAN;
  const auto count = static_cast<double>(sorted.size());
  double sum = 0;
  // The gap above the i smallest values lies between i * (count - i) pairs.
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    sum += (sorted[i] - sorted[i - 1]) * static_cast<double>(i * (sorted.size() - i));
  }
  return 2 * sum / (count * (count - 1));
}

Autocorrelation morans_i(std::span<const double> values, const NeighborView& lists, Executor& executor) {
  constexpr std::size_t kLeastK = 5;
  constexpr std::size_t kBlock = 1024;
  constexpr double kRoundOff = 1e-9;
  const double centre = mean(values);
  std::vector<double> centred(values.size());
  std::ranges::transform(values, centred.begin(),
                         [&](double value) { return std::isnan(value) ? 0 : value - centre; });
  const double squares = std::inner_product(centred.begin(), centred.end(), centred.begin(), 0.0);
  const std::size_t first_k = std::min(kLeastK, lists.k());
  if (!(squares > kRoundOff * kRoundOff * static_cast<double>(values.size()))) return {NAN, first_k};

  // Per block of points and rank, the sum of the products of a point's value and that neighbour's.
  std::vector<std::vector<double>> products(parts_of(lists.size(), kBlock));
  executor.for_each("summaries", products.size(), 1, [&](std::size_t block) {
    std::vector<double> sums(lists.k());
    for (std::size_t point = block * kBlock; point < std::min(lists.size(), (block + 1) * kBlock); ++point) {
      const std::span<const Id> ids = lists.ids(point);
      const double own = centred[point];
      for (std::size_t rank = 0; rank < ids.size(); ++rank) sums[rank] += own * centred[ids[rank]];
    }
    products[block] = std::move(sums);
  });
  Autocorrelation strongest{0, first_k};
  double sum = 0;
  for (std::size_t k = 1; k <= lists.k(); ++k) {
    for (const std::vector<double>& block : products) sum += block[k - 1];
    const double value = sum / (static_cast<double>(k) * squares);
    if (k >= first_k && std::abs(value) > std::abs(strongest.value)) strongest = {value, k};
  }
  return strongest;
}

}  // namespace dimscope
