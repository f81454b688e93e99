#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace dimscope {

/// `std::monostate` stands for "not given".
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<double>>;

/// Named values in the order they were set: the parameters of a method, or the details of a result.
class Fields {
 public:
  using Entry = std::pair<std::string, Value>;

  Fields();
  Fields(std::initializer_list<Entry> entries);
  Fields(const Fields&);
  Fields(Fields&&) noexcept;
  Fields& operator=(const Fields&);
  Fields& operator=(Fields&&) noexcept;
  ~Fields();

  void set(std::string_view name, Value value);
  void set_count(std::string_view name, std::size_t count);
  /// Whether `name` is present with a value.
  bool has(std::string_view name) const;

  /// These throw `Error` if `name` is absent or has another type.
  const Value& at(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::size_t count(std::string_view name) const;
  double real(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  const std::vector<double>& reals(std::string_view name) const;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

/// The declaration of one parameter. It drives validation, the Python calls and the command line.
struct Parameter {
  enum class Type {
    flag,
    integer,
    /// An integer that counts neighbours. Its default shrinks to fit small data; a given value never does.
    neighbors,
    real,
    /// One of `choices`.
    choice,
    /// A list of numbers; one number stands for a list of one.
    reals,
  };

  std::string name;
  Type type = Type::integer;
  /// Not given: the parameter is optional, or the method derives it from the data.
  Value default_value;
  std::string help;
  /// The inclusive range of a number.
  double minimum = -std::numeric_limits<double>::infinity();
  double maximum = std::numeric_limits<double>::infinity();
  /// The values of a choice, or words that a numeric parameter also accepts.
  std::vector<std::string> choices;
};

}  // namespace dimscope
