#include <algorithm>

#include "core/message.hpp"
#include "dimscope/parameters.hpp"

namespace dimscope {
namespace {

template <class T>
const T& typed(const Fields& fields, std::string_view name, std::string_view kind) {
  const T* value = std::get_if<T>(&fields.at(name));
  if (value == nullptr) fail(name, " is not ", kind);
  return *value;
}

}  // namespace

Fields::Fields() = default;
Fields::Fields(std::initializer_list<Entry> entries) : entries_(entries) {}
Fields::Fields(const Fields&) = default;
Fields::Fields(Fields&&) noexcept = default;
Fields& Fields::operator=(const Fields&) = default;
Fields& Fields::operator=(Fields&&) noexcept = default;
Fields::~Fields() = default;

void Fields::set(std::string_view name, Value value) {
  const auto entry = std::ranges::find(entries_, name, &Entry::first);
  if (entry == entries_.end()) {
    entries_.emplace_back(name, std::move(value));
  } else {
    entry->second = std::move(value);
  }
}

void Fields::set_count(std::string_view name, std::size_t count) {
  set(name, static_cast<std::int64_t>(count));
}

bool Fields::has(std::string_view name) const {
  const auto entry = std::ranges::find(entries_, name, &Entry::first);
  return entry != entries_.end() && !std::holds_alternative<std::monostate>(entry->second);
}

const Value& Fields::at(std::string_view name) const {
  const auto entry = std::ranges::find(entries_, name, &Entry::first);
  if (entry == entries_.end()) fail("there is no field named ", name);
  return entry->second;
}

bool Fields::flag(std::string_view name) const { return typed<bool>(*this, name, "true or false"); }

std::size_t Fields::count(std::string_view name) const {
  return static_cast<std::size_t>(typed<std::int64_t>(*this, name, "a whole number"));
}

double Fields::real(std::string_view name) const {
  if (const auto* whole = std::get_if<std::int64_t>(&at(name))) return static_cast<double>(*whole);
  return typed<double>(*this, name, "a number");
}

const std::string& Fields::text(std::string_view name) const {
  return typed<std::string>(*this, name, "text");
}

const std::vector<double>& Fields::reals(std::string_view name) const {
  return typed<std::vector<double>>(*this, name, "a list of numbers");
}

}  // namespace dimscope
