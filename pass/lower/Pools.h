//===- Pools.h - Linked heap nodes from static pools ----------------------===//
//
// A link can become an index only if its targets are in arrays of a fixed size.
//
//   %n = call ptr @malloc(i64 24)       %n = call ptr @n.pool.malloc(i64 24)
//   call void @free(ptr %p)             call void @n.pool.free(ptr %p)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_POOLS_H
#define RMSTRUCT_LOWER_POOLS_H

#include "plan/Plan.h"

namespace rmstruct {

struct Pool {
  llvm::GlobalVariable *Nodes = nullptr;
  /// The first of the calls whose nodes it holds.
  llvm::CallBase *Allocation = nullptr;
  uint64_t Capacity = 0;
  /// The size of the free list and the counters.
  uint64_t BookkeepingBytes = 0;
};

/// Gives each type a pool of \p Capacity nodes, if some pointer to its nodes must be an index or
/// \p WantsAll, and if each call that frees one frees nothing else from the heap.
std::vector<Pool> makePools(Plan &Known, uint64_t Capacity, bool WantsAll);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_POOLS_H
