// Prints the dimension, the local dimension and the top outlier of a text file of numbers, one point a line,
// separated by commas or spaces.
#include <algorithm>
#include <cstdlib>
#include <dimscope/dimscope.hpp>
#include <exception>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Table {
  std::vector<double> values;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

Table read_table(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  Table table;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    std::ranges::replace(line, ',', ' ');
    std::istringstream cells(line);
    std::copy(std::istream_iterator<double>(cells), {}, std::back_inserter(table.values));
    if (table.rows++ == 0) table.columns = table.values.size();
    if (!cells.eof() || table.values.size() != table.rows * table.columns) {
      throw std::runtime_error("line " + std::to_string(number) + " is not a full row of numbers");
    }
  }
  return table;
}

void describe(const dimscope::Points& points) {
  const dimscope::Result dimension = dimscope::dimension(points);
  std::cout << "dimension " << dimension.value << '\n';
  for (const dimscope::Warning& warning : dimension.warnings) std::cerr << warning.message << '\n';

  const dimscope::Result local = dimscope::local_dimension(points, "mle", {{"k", 20}});
  std::cout << "median local dimension " << local.value << '\n';

  const std::vector<double> scores = dimscope::outliers(points).values;
  std::cout << "top outlier: row " << std::ranges::max_element(scores) - scores.begin() << '\n';
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::runtime_error("usage: three_jobs FILE");
    const Table table = read_table(arguments[1]);
    describe({table.values.data(), table.rows, table.columns});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
