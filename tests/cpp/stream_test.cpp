#include "dimscope/stream.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include "core/random.hpp"
#include "dimscope/error.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kRows = 700;
constexpr std::size_t kStreamColumns = 10;

/// Gives each block, last first, to a copy of the pass, as workers would.
class ScatteredStream final : public Stream {
 public:
  ScatteredStream() : values_(kRows * kStreamColumns) {
    Random random(1);
    for (float& value : values_) value = static_cast<float>(random.normal());
    std::copy_n(values_.begin(), 50 * kStreamColumns, values_.end() - 50 * kStreamColumns);
  }

  Points points() const { return {values_.data(), kRows, kStreamColumns}; }
  Shape shape() const override { return {kRows, kStreamColumns, ElementType::float32}; }

  void run(Pass& pass, const Step& /*step*/) override {
    constexpr std::size_t kBlockRows = 175;
    for (std::size_t end = kRows; end > 0; end -= kBlockRows) {
      const std::size_t first = end - kBlockRows;
      const std::unique_ptr<Pass> copy = Pass::from_job(pass.job());
      copy->follow(pass.hint());
      copy->add({&values_[first * kStreamColumns], kBlockRows, kStreamColumns}, first, {});
      pass.merge(copy->state());
    }
  }

  RowFile gather() override {
    file_.reset(std::tmpfile());
    EXPECT_EQ(std::fwrite(values_.data(), sizeof(float), values_.size(), file_.get()), values_.size());
    EXPECT_EQ(std::fflush(file_.get()), 0);
    return {fileno(file_.get()), 0};
  }

  std::string scratch_folder() override { return testing::TempDir(); }
  bool was_gathered() const { return file_ != nullptr; }

 private:
  struct Close {
    void operator()(std::FILE* file) const { EXPECT_EQ(std::fclose(file), 0); }
  };

  std::vector<float> values_;
  std::unique_ptr<std::FILE, Close> file_;
};

TEST(Stream, SampledDimensionEqualsThatInMemory) {
  ScatteredStream stream;
  Options options;
  options.n_queries = 100;
  options.geometry.scaling = Scaling::standard;
  options.geometry.exclude_window = 3;
  const Result streamed = analyze(stream, {Request()}, options)[0];
  EXPECT_FALSE(stream.was_gathered());
  EXPECT_EQ(streamed.value, dimension(stream.points(), {}, {}, options).value);
  EXPECT_EQ(streamed.details.count("n_distinct"), kRows - 50);
}

TEST(Stream, ScoresFromListsOnDiskEqualThoseInMemory) {
  ScatteredStream stream;
  Options options;
  options.execution.memory = 50'000;
  EXPECT_EQ(analyze(stream, {{Task::outliers, "lof", {}}}, options)[0].values,
            outliers(stream.points(), "lof").values);
}

TEST(Stream, BytesThatAreNoJobAreRefused) {
  EXPECT_THROW(Pass::from_job(""), Error);
  EXPECT_THROW(Pass::from_job("not the bytes of any job"), Error);
}

}  // namespace
}  // namespace dimscope
