// The C++ side of bench/width.py: time_method FILE ROWS COLUMNS TASK METHOD prints the best time in seconds.
// FILE holds raw float32 rows.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <dimscope/dimscope.hpp>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

double best_seconds(const dimscope::Points& points, const dimscope::Request& request) {
  using Clock = std::chrono::steady_clock;
  double best = 1e9;
  for (const auto end = Clock::now() + std::chrono::milliseconds(30); Clock::now() < end;) {
    const auto start = Clock::now();
    dimscope::analyze(points, {request});
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return best;
}

}  // namespace

int main(int count, char** given) {
  try {
    const std::vector<std::string> arguments(given + 1, given + count);
    const std::size_t rows = std::stoul(arguments.at(1));
    const std::size_t columns = std::stoul(arguments.at(2));
    std::vector<float> values(rows * columns);
    std::ifstream file(arguments.at(0), std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.read(reinterpret_cast<char*>(values.data()),
              static_cast<std::streamsize>(values.size() * sizeof(float)));
    for (const dimscope::Method& method : dimscope::methods()) {
      if (dimscope::task_name(method.task) != arguments.at(3) || method.name != arguments.at(4)) continue;
      std::cout << best_seconds({values.data(), rows, columns}, {method.task, method.name, {}}) << '\n';
      return EXIT_SUCCESS;
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return EXIT_FAILURE;
}
