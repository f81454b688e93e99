#include "local/lid.hpp"

#include "core/declare.hpp"

namespace dimscope {

Parameter lid_method_parameter(const char* name, const char* help) {
  return choice_parameter(name, {"mle"}, help);
}

Needs lid_needs(std::string_view estimator, std::size_t k) {
  return find_method(Task::local, estimator).needs({{"k", static_cast<std::int64_t>(k)}});
}

std::vector<double> target_lids(const Context& context, std::string_view estimator, std::size_t k) {
  return find_method(Task::local, estimator).run(context, {{"k", static_cast<std::int64_t>(k)}}).values;
}

}  // namespace dimscope
