#include "search/cuda/rows.hpp"

#include <atomic>
#include <mutex>

#include "core/gpu.hpp"
#include "dimscope/buffer.hpp"
#include "search/cuda/card.hpp"
#include "search/cuda/kernels.hpp"

namespace dimscope {
namespace cuda {
namespace {

std::vector<RowSummary> summarize(const Points& points, Metric metric) {
  Stored stored{};
  stored.values = points.row(0);
  stored.type = points.type();
  stored.columns = static_cast<int>(points.columns());
  stored.count = static_cast<int>(points.rows());
  const auto directions = metric == Metric::cosine ? allocate<Direction>(points.rows()) : nullptr;
  stored.directions = directions.get();
  if (directions) find_directions(stored);
  const auto summaries = allocate<RowSummary>(points.rows());
  summarize_rows(stored, summaries.get());
  return to_host(summaries.get(), points.rows());
}

class CardRows final : public GpuRows {
 public:
  CardRows(const Points& points, const Geometry& geometry, Executor& executor)
      : card_(card_for(points)),
        row_bytes_(points.columns() * points.element_bytes()),
        closest_(points),
        on_host_(points),
        is_on_host_(points.device() == Device::cpu) {
    if (!serves(geometry)) return;
    const UseCard use(card_);
    // The search needs about as much again.
    const std::size_t room = 2 * points.rows() * row_bytes_;
    CardArray<std::byte> uploaded;
    if (is_on_host_ && grantable_bytes(room) == room) {
      uploaded = upload(points, {}, executor);
      closest_ = {uploaded.get(), points.type(), points.rows(), points.columns(), Device::cuda};
    }
    if (closest_.device() == Device::cuda && geometry.scaling == Scaling::none)
      summaries_ = summarize(closest_, geometry.metric);
    uploaded_ = std::move(uploaded);
  }

  ~CardRows() override {
    if (!uploaded_) return;
    const UseCard use(card_);
    uploaded_.reset();
  }

  const Points& closest() const override { return closest_; }
  std::span<const RowSummary> summaries() const override { return summaries_; }
  bool is_on_host() const override { return is_on_host_; }

  const Points& on_host() const override {
    if (is_on_host_) return on_host_;
    const std::lock_guard lock(mutex_);
    if (is_on_host_) return on_host_;
    download(0, closest_.rows(), downloaded_);
    on_host_ = {downloaded_.data(), closest_.type(), closest_.rows(), closest_.columns()};
    is_on_host_ = true;
    return on_host_;
  }

  const void* row_on_host(std::size_t row) const override {
    // Single rows are fetched until that has taken about as long as fetching them all would.
    constexpr std::size_t kBytesPerWait = 200'000;
    if (is_on_host_ || ++fetched_ > 32 + closest_.rows() * row_bytes_ / kBytesPerWait)
      return on_host().row(row);
    thread_local Buffer<std::byte> values;
    download(row, 1, values);
    return values.data();
  }

 private:
  void download(std::size_t first, std::size_t rows, Buffer<std::byte>& values) const {
    const UseCard use(card_);
    values.resize(rows * row_bytes_);
    queue_copy(values.data(), closest_.row(first), values.size());
    synchronize();
  }

  int card_;
  std::size_t row_bytes_;
  Points closest_;
  CardArray<std::byte> uploaded_;
  std::vector<RowSummary> summaries_;

  mutable std::mutex mutex_;
  mutable Points on_host_;
  mutable Buffer<std::byte> downloaded_;
  mutable std::atomic<bool> is_on_host_;
  mutable std::atomic<std::size_t> fetched_ = 0;
};

}  // namespace

bool serves(const Geometry& geometry) {
  return geometry.period.empty() && geometry.metric != Metric::hamming &&
         geometry.metric != Metric::precomputed;
}

}  // namespace cuda

bool has_gpu_support() { return true; }

std::shared_ptr<const GpuRows> open_on_gpu(const Points& points, const Geometry& geometry,
                                           Executor& executor) {
  return std::make_shared<cuda::CardRows>(points, geometry, executor);
}

std::vector<std::uint64_t> hash_runs_on_gpu(const Points& points, std::size_t run) {
  const cuda::UseCard use(cuda::card_for(points));
  const std::size_t runs = (points.rows() * points.columns() + run - 1) / run;
  const auto hashes = cuda::allocate<std::uint64_t>(runs);
  cuda::hash_runs(points, static_cast<int>(run), hashes.get());
  return cuda::to_host(hashes.get(), runs);
}

}  // namespace dimscope
