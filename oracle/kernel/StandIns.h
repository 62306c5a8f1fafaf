//===- StandIns.h - As much of two vendor headers as emitted source uses --===//
//
// They are stricter than the real ones: a number leaves an `ap_int` only by a cast,
// and an operator takes two of one type. So source that leans on any finer rule of
// the vendor's does not compile. Their symbols clash with no class of a bench.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_KERNEL_STANDINS_H
#define RMSTRUCT_ORACLE_KERNEL_STANDINS_H

#include "llvm/ADT/StringRef.h"

namespace rmstruct {

inline constexpr llvm::StringLiteral StandInIntegers = R"(#pragma once
inline namespace stand_in {
template <int W, bool S> struct ap_bits { typedef unsigned _BitInt(W) type; };
template <int W> struct ap_bits<W, true> { typedef _BitInt(W) type; };

template <int W, bool S> struct ap_number {
  typedef typename ap_bits<W, S>::type Bits;
  Bits bits;

  ap_number() {}
  template <class T, class = decltype(T() % 1)> ap_number(T given) : bits(given) {}
  template <int V, bool R> ap_number(const ap_number<V, R> &given) : bits(given.bits) {}
  ap_number(const volatile ap_number &given) : bits(given.bits) {}
  ap_number(const char *digits, int radix) {
    unsigned _BitInt(W + 8) all = 0;
    for (digits += 2; *digits; digits++)
      all = all * radix + (*digits <= '9' ? *digits - '0' : *digits - 'a' + 10);
    bits = all;
  }
  void operator=(ap_number given) volatile { bits = given.bits; }
  template <class T, class = decltype(T() % 1)> explicit operator T() const volatile { return bits; }

#define GROWS(OP, WIDTH, SIGNED) \
  ap_number<WIDTH, SIGNED> operator OP(const ap_number &other) const { \
    typedef typename ap_bits<WIDTH, SIGNED>::type Whole; \
    return (Whole)bits OP (Whole)other.bits; \
  }
  GROWS(+, W + 1, S) GROWS(-, W + 1, true) GROWS(*, 2 * W, S) GROWS(/, W + S, S)
  GROWS(%, W, S) GROWS(&, W, S) GROWS(|, W, S) GROWS(^, W, S)
#undef GROWS
#define COMPARES(OP) bool operator OP(const ap_number &other) const { return bits OP other.bits; }
  COMPARES(==) COMPARES(!=) COMPARES(<) COMPARES(<=) COMPARES(>) COMPARES(>=)
#undef COMPARES
  ap_number operator<<(int by) const { return (typename ap_bits<W, false>::type)bits << by; }
  ap_number operator>>(int by) const { return bits >> by; }
};
template <int W> using ap_int = ap_number<W, true>;
template <int W> using ap_uint = ap_number<W, false>;
}
)";

inline constexpr llvm::StringLiteral StandInStreams = R"(#pragma once
#include <stddef.h>
namespace hls {
inline namespace stand_in {
// The vendor's has no `full`, since its simulation never is.
template <size_t Size> struct stream_delegate {
  virtual bool read(void *to) = 0;
  virtual void write(const void *from) = 0;
  virtual size_t size() = 0;
  virtual bool full() = 0;
};

template <class T> class stream {
  struct Node { T value; Node *next; } *first = nullptr, **end = &first;
  size_t count = 0;
  stream_delegate<sizeof(T)> *delegate = nullptr;

public:
  stream() {}
  stream(const stream &) = delete;
  ~stream() { while (count) read(); }
  void set_delegate(stream_delegate<sizeof(T)> *given) { delegate = given; }
  size_t size() { return delegate ? delegate->size() : count; }
  bool empty() { return size() == 0; }
  bool full() { return delegate && delegate->full(); }
  void write(const T &value) {
    if (delegate)
      return delegate->write(&value);
    *end = new Node{value, nullptr};
    end = &(*end)->next;
    count++;
  }
  T read() {
    T value;
    if (delegate)
      return delegate->read(&value), value;
    if (count-- == 0)
      __builtin_trap();
    Node *taken = first;
    if (!(first = taken->next))
      end = &first;
    value = taken->value;
    delete taken;
    return value;
  }
};
}
}
)";

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_KERNEL_STANDINS_H
