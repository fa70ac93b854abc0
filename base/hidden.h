#pragma once

#include <memory>
#include <utility>

namespace kaldi::internal {

/// A member that acts as a T, in a public class whose header only declares T.
template <class T>
class Hidden {
 public:
  template <class... Arguments>
  explicit Hidden(std::in_place_t /*tag*/, Arguments&&... arguments)
      : value_(new T(std::forward<Arguments>(arguments)...), [](T* value) { delete value; }),
        copy_([](const T& value) { return new T(value); }) {}

  Hidden(const Hidden& other)
      : value_(other.value_ ? other.copy_(*other.value_) : nullptr, other.value_.get_deleter()),
        copy_(other.copy_) {}
  Hidden(Hidden&&) noexcept = default;
  Hidden& operator=(Hidden other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  ~Hidden() = default;

  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T, void (*)(T*)> value_;
  T* (*copy_)(const T&);
};

}  // namespace kaldi::internal
