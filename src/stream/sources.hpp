// The two ways in which a stream gives neighbour lists.
#pragma once

#include <exception>
#include <memory>

#include "analysis/source.hpp"
#include "stream/plan.hpp"

namespace dimscope {

/// Thrown where a sample turns out not to be enough, so that the job starts again on gathered rows: a method
/// asks for coordinates, there may be twins to merge, or copies leave no more points than the sample takes.
class NeedsAllRows : public std::exception {};

/// Holds only the query sample.
std::unique_ptr<Source> open_sampled(Stream& stream, const Options& options, const Budget& budget,
                                     Executor& executor);

/// Maps all the rows from one file, and so can do whatever points in memory can.
std::unique_ptr<Source> open_gathered(Stream& stream, const Options& options, const Budget& budget,
                                      Executor& executor);

}  // namespace dimscope
