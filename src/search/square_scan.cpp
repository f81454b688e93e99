// Few points against each other. Each thread takes a share of the queries through every step on its own,
// because handing encoded points to another core takes longer than encoding them again. The keys of all its
// pairs come first, so that each list knows its limit before it is filled.
#include <algorithm>
#include <array>
#include <mutex>

#include "search/coded_points.hpp"
#include "search/shortlists.hpp"
#include "search/strategies.hpp"

namespace dimscope {
namespace {

using kernels::kPanel;

/// The queries in the panels from `first` up to `end`, against all points.
class Share {
 public:
  Share(const Goal& goal, const Codec& codec, Plan plan, std::size_t first, std::size_t end)
      : goal_(goal),
        encoder_(codec.encoder),
        count_(goal.search.references.size()),
        first_(first),
        end_(end),
        ids_(first_ids(count_)),
        points_(codec, count_, kPanel),
        packed_(codec, kPanel, kPanel),
        keys_((end - first) * panels() * kPanel * kPanel),
        lists_(kPanel, goal.k, Shortlists::capacity_for(goal.k, plan.roomy), encoder_),
        verifier_(goal) {
    points_.encode(0, goal.search.references, ids_);
  }

  /// Finds the keys of a panel against all points. Panels are taken in order.
  void compare(std::size_t panel) {
    static constexpr std::array<Key, kPanel> kZeros{};
    std::array<Key, kPanel> no_limit{};
    no_limit.fill(kernels::kNoLimit);
    std::array<Id, kPanel + 1> hit_rows{};
    packed_.pack(0, block(panel));
    const Coded columns = packed_.block(0, kPanel).full;
    for (std::size_t other = 0; other < panels(); ++other) {
      if (other >= first_ && other < panel) continue;
      const Block rows = block(other);
      kernels::Hits hits{hit_rows.data(), tile(panel, other), 0};
      kernel_.scan_tile(encoder_.filter(),
                        {rows.full.words, rows.full.bias, kZeros.data(), every_row(), rows.size,
                         columns.words, columns.bias, no_limit.data()},
                        hits);
      if (other > panel && other < end_) kernel_.pack_panel(hits.keys, rows.size, kPanel, tile(other, panel));
    }
  }

  /// Delivers the queries of a compared panel that it can prove, and adds the others to `unproven`.
  void verify(std::size_t panel, std::vector<Query>& unproven) {
    const Block own = block(panel);
    const auto slack = [&](std::size_t list) { return points_.slack(own.id[list]); };
    for (std::size_t list = 0; list < own.size; ++list)
      lists_.reset(list, slack(list), goal_.reach_of(own.id[list]));
    kernel_.select(lists_.lists(), tile(panel, 0), count_,
                   {0, own.origin, ids_.data(), block(0).origin, goal_.search.window(), own.size});
    for (std::size_t list = 0; list < own.size; ++list) {
      Query query{own.id[list], goal_.reach_of(own.id[list])};
      const Key limit = lists_.take(list, verifier_.candidates());
      if (!verifier_.deliver_if_proven(query, encoder_, slack(list), limit)) unproven.push_back(query);
    }
  }

 private:
  std::size_t panels() const { return parts_of(count_, kPanel); }
  Block block(std::size_t panel) const { return points_.block(panel, count_); }
  /// The keys of the points of `panel` against those of `other`. A panel's tiles follow each other.
  Key* tile(std::size_t panel, std::size_t other) {
    return &keys_[((panel - first_) * panels() + other) * kPanel * kPanel];
  }

  const kernels::Kernels& kernel_ = kernels::active();
  const Goal& goal_;
  const Encoder& encoder_;
  std::size_t count_;
  std::size_t first_;
  std::size_t end_;
  std::vector<Id> ids_;
  CodedPoints points_;
  CodedPoints packed_;
  Buffer<Key> keys_;
  Shortlists lists_;
  Verifier verifier_;
};

}  // namespace

bool suits_square(const RowSet& points) {
  // A thread's encoded points stay in its caches.
  constexpr std::size_t kMostValues = std::size_t{1} << 20;
  return points.size() <= kernels::kMostSelected && points.size() * points.space->columns() <= kMostValues;
}

std::vector<Query> scan_square(const Goal& goal, Plan plan, Executor& executor) {
  const Codec codec(goal.search.references, plan.precision, 0, executor);
  const std::size_t panels = parts_of(goal.search.references.size(), kPanel);
  std::vector<Query> unproven;
  std::mutex mutex;
  executor.for_chunks(kSearching, panels, std::max<std::size_t>(2, parts_of(panels, executor.threads())),
                      [&](std::size_t first, std::size_t end, std::size_t) {
                        Share share(goal, codec, plan, first, end);
                        std::vector<Query> left;
                        for (std::size_t panel = first; panel < end; ++panel) {
                          share.compare(panel);
                          share.verify(panel, left);
                        }
                        const std::lock_guard lock(mutex);
                        unproven.insert(unproven.end(), left.begin(), left.end());
                      });
  return unproven;
}

}  // namespace dimscope
