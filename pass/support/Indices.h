//===- Indices.h - Containers for things that are numbered densely --------===//

#ifndef RMSTRUCT_SUPPORT_INDICES_H
#define RMSTRUCT_SUPPORT_INDICES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>
#include <vector>

namespace rmstruct {

/// The elements of \p All at \p Indices.
template <typename T> auto elementsAt(const std::vector<T> &All, llvm::ArrayRef<unsigned> Indices) {
  return llvm::map_range(Indices, [&All](unsigned Index) -> const T & { return All[Index]; });
}

/// A stack that holds each number below its limit at most once.
class Worklist {
public:
  explicit Worklist(size_t Limit) : Waiting(Limit) {}

  bool empty() const { return Stack.empty(); }
  void insert(unsigned Number) {
    if (!Waiting[Number])
      Stack.push_back(Number);
    Waiting.set(Number);
  }
  unsigned pop() {
    Waiting.reset(Stack.back());
    return Stack.pop_back_val();
  }

private:
  llvm::BitVector Waiting;
  llvm::SmallVector<unsigned, 0> Stack;
};

/// Numbers, grouped by their keys and otherwise in order.
class Buckets {
public:
  Buckets() = default;
  template <typename KeyFunction>
  Buckets(size_t NumKeys, llvm::ArrayRef<unsigned> All, KeyFunction KeyOf)
      : Starts(NumKeys + 1), Numbers(All.size()) {
    for (unsigned Number : All)
      ++Starts[KeyOf(Number)];
    std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
    for (unsigned Number : llvm::reverse(All))
      Numbers[--Starts[KeyOf(Number)]] = Number;
  }

  llvm::ArrayRef<unsigned> operator[](unsigned Key) const {
    return llvm::ArrayRef(Numbers).slice(Starts[Key], Starts[Key + 1] - Starts[Key]);
  }

private:
  std::vector<unsigned> Starts;
  std::vector<unsigned> Numbers;
};

/// Disjoint sets. The caller of `join` chooses which leader stays.
class Partition {
public:
  explicit Partition(size_t Size = 0) : Leaders(Size) {
    std::iota(Leaders.begin(), Leaders.end(), 0);
  }

  /// Returns a new number, in a set of its own.
  unsigned add() { return Leaders.emplace_back(Leaders.size()); }
  unsigned find(unsigned Member) {
    while (Leaders[Member] != Member)
      Member = Leaders[Member] = Leaders[Leaders[Member]];
    return Member;
  }
  void join(unsigned Kept, unsigned Gone) {
    Kept = find(Kept);
    Leaders[find(Gone)] = Kept;
  }
  /// The leader of each number.
  std::vector<unsigned> takeLeaders() && {
    for (unsigned Member : llvm::seq<unsigned>(Leaders.size()))
      Leaders[Member] = find(Member);
    return std::move(Leaders);
  }

private:
  std::vector<unsigned> Leaders;
};

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_INDICES_H
