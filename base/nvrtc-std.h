// What device code uses of the standard library, for NVRTC. CUDA's own version of it would need the
// toolkit's headers wherever a program runs, and would double the time of a compilation.
#pragma once

#define INT32_MAX 0x7fffffff

namespace std {

using ::abs, ::copysign, ::exp, ::floor, ::lround, ::pow, ::rint, ::sqrt;

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using uintptr_t = unsigned long;

template <class T>
struct Identity {
  using type = T;
};

template <class...>
using void_t = void;
template <class T>
T&& declval();

template <class T, class U>
constexpr bool is_same_v = false;
template <class T>
constexpr bool is_same_v<T, T> = true;
template <class T>
constexpr bool is_floating_point_v = is_same_v<T, float> || is_same_v<T, double>;
template <class T>
constexpr bool is_signed_v = T(-1) < T(1);
template <class T>
constexpr bool is_pointer_v = false;
template <class T>
constexpr bool is_pointer_v<T*> = true;
template <class Function>
constexpr bool is_invocable_v = requires(Function function) {
  function();
};
template <class T>
constexpr int extent_v = 0;
template <class T, int kLength>
constexpr int extent_v<T[kLength]> = kLength;

template <bool kHolds, class T, class U>
struct conditional : Identity<T> {};
template <class T, class U>
struct conditional<false, T, U> : Identity<U> {};
template <bool kHolds, class T, class U>
using conditional_t = typename conditional<kHolds, T, U>::type;

template <class T>
struct remove_cv : Identity<T> {};
template <class T>
struct remove_cv<const T> : Identity<T> {};
template <class T>
using remove_cv_t = typename remove_cv<T>::type;

template <class T>
struct remove_pointer : Identity<T> {};
template <class T>
struct remove_pointer<T*> : Identity<T> {};
template <class T>
using remove_pointer_t = typename remove_pointer<T>::type;

template <class Function, class... Arguments>
using invoke_result_t = decltype(declval<Function>()(declval<Arguments>()...));
/// Only of floats and doubles.
template <class... Reals>
using common_type_t = decltype((Reals{} + ...));

template <bool kValue>
struct bool_constant {};
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class T, T... kValues>
struct integer_sequence {};
template <int kCount, int... kValues>
struct Counting : Counting<kCount - 1, kCount - 1, kValues...> {};
template <int... kValues>
struct Counting<0, kValues...> : Identity<integer_sequence<int, kValues...>> {};
template <class T, T kCount>
using make_integer_sequence = typename Counting<kCount>::type;

template <class T>
struct numeric_limits {
  static constexpr bool has_infinity = false;
  static constexpr int digits = 8 * sizeof(T) - (is_signed_v<T> ? 1 : 0);
  static constexpr T infinity() { return 0; }
  static constexpr T max() { return static_cast<T>(~0UL >> (64 - digits)); }
  static constexpr T min() { return static_cast<T>(~max()); }
};

template <>
struct numeric_limits<float> {
  static constexpr bool has_infinity = true;
  static constexpr int max_exponent = 128;
  static constexpr float infinity() { return __builtin_bit_cast(float, 0x7f800000U); }
  static constexpr float quiet_NaN() { return __builtin_bit_cast(float, 0x7fc00000U); }
  static constexpr float max() { return 0x1.fffffep127F; }
  static constexpr float min() { return 0x1p-126F; }
};

template <>
struct numeric_limits<double> {
  static constexpr bool has_infinity = true;
  static constexpr int max_exponent = 1024;
  static constexpr double infinity() { return __builtin_bit_cast(double, 0x7ffUL << 52); }
  static constexpr double quiet_NaN() { return __builtin_bit_cast(double, 0xfffUL << 51); }
  static constexpr double max() { return 0x1.fffffffffffffp1023; }
  static constexpr double min() { return 0x1p-1022; }
};

}  // namespace std
