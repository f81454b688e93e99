// Few points against each other. Each thread takes a share of the queries through every step, because handing
// encoded points to another core takes longer than encoding them again. The keys of all pairs come first, so
// that each list knows its limit before it is filled.
#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "search/coded_points.hpp"
#include "search/shortlists.hpp"
#include "search/strategies.hpp"

namespace dimscope {
namespace {

using kernels::kPanel;

/// The keys of all pairs. Tile (a, b) holds those of each point of panel b against panel a, and a panel's
/// tiles follow each other.
class Square {
 public:
  explicit Square(std::size_t panels)
      : panels_(panels), keys_(panels * panels * kPanel * kPanel), offers_(panels) {}

  std::size_t panels() const { return panels_; }
  Key* tile(std::size_t panel, std::size_t other) {
    return &keys_[(panel * panels_ + other) * kPanel * kPanel];
  }
  /// Whether the tiles of the pairs that a panel owns are ready, for the other panels to mirror.
  std::atomic<bool>& is_offered(std::size_t panel) { return offers_[panel]; }

 private:
  std::size_t panels_;
  Buffer<Key> keys_;
  std::vector<std::atomic<bool>> offers_;
};

/// One thread's work on its share of the panels.
class Share {
 public:
  Share(const Goal& goal, const Codec& codec, Plan plan, Square& square)
      : goal_(goal),
        encoder_(codec.encoder),
        square_(square),
        count_(goal.search.references.size()),
        ids_(first_ids(count_)),
        points_(codec, count_, kPanel),
        packed_(codec, kPanel, kPanel),
        lists_(kPanel, goal.k, Shortlists::capacity_for(goal.k, plan.roomy), encoder_),
        verifier_(goal) {
    points_.encode(0, goal.search.references, ids_);
  }

  /// Finds the keys of a panel against itself and the half of the others that it owns.
  void compare_owned(std::size_t panel) {
    for (std::size_t other = 0; other < square_.panels(); ++other) {
      if (other == panel || owns_pair(panel, other)) compare(panel, other);
    }
    square_.is_offered(panel).store(true, std::memory_order_release);
  }

  /// Mirrors the other half. It waits for no thread: what is not offered yet, it finds itself.
  void complete(std::size_t panel) {
    for (std::size_t other = 0; other < square_.panels(); ++other) {
      if (!owns_pair(other, panel)) continue;
      if (square_.is_offered(other).load(std::memory_order_acquire)) {
        kernel_.pack_panel(square_.tile(other, panel), block(panel).size, kPanel, square_.tile(panel, other));
      } else {
        compare(panel, other);
      }
    }
  }

  /// Delivers the queries of a complete panel that it can prove, and adds the others to `unproven`.
  void verify(std::size_t panel, std::vector<Query>& unproven) {
    const Block own = block(panel);
    const auto slack = [&](std::size_t list) { return points_.slack(own.id[list]); };
    for (std::size_t list = 0; list < own.size; ++list)
      lists_.reset(list, slack(list), goal_.reach_of(own.id[list]));
    kernel_.select(lists_.lists(), square_.tile(panel, 0), count_,
                   {0, own.origin, ids_.data(), block(0).origin, goal_.search.window(), own.size});
    for (std::size_t list = 0; list < own.size; ++list) {
      Query query{own.id[list], goal_.reach_of(own.id[list])};
      const Key limit = lists_.take(list, verifier_.candidates());
      if (!verifier_.deliver_if_proven(query, encoder_, slack(list), limit)) unproven.push_back(query);
    }
  }

 private:
  Block block(std::size_t panel) const { return points_.block(panel, count_); }

  void compare(std::size_t panel, std::size_t other) {
    const Block rows = block(other);
    if (std::exchange(packed_panel_, panel) != panel) packed_.pack(0, block(panel));
    find_all_keys(encoder_.filter(), rows.full, rows.size, packed_.block(0, kPanel).full,
                  square_.tile(panel, other));
  }

  const kernels::Kernels& kernel_ = kernels::active();
  const Goal& goal_;
  const Encoder& encoder_;
  Square& square_;
  std::size_t count_;
  std::vector<Id> ids_;
  CodedPoints points_;
  CodedPoints packed_;
  std::size_t packed_panel_ = SIZE_MAX;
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
  Square square(panels);
  std::vector<Query> unproven;
  std::mutex mutex;
  executor.for_chunks(kSearching, panels, std::max<std::size_t>(2, parts_of(panels, executor.threads())),
                      [&](std::size_t first, std::size_t end, std::size_t) {
                        Share share(goal, codec, plan, square);
                        for (std::size_t panel = first; panel < end; ++panel) share.compare_owned(panel);
                        std::vector<Query> left;
                        for (std::size_t panel = first; panel < end; ++panel) {
                          share.complete(panel);
                          share.verify(panel, left);
                        }
                        const std::lock_guard lock(mutex);
                        unproven.insert(unproven.end(), left.begin(), left.end());
                      });
  return unproven;
}

}  // namespace dimscope
