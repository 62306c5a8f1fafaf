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

#include "lower/Probe.h"
#include "lower/Substitution.h"

namespace rmstruct {

struct Pool {
  llvm::GlobalVariable *Nodes = nullptr;
  /// The calls whose nodes it holds.
  llvm::SmallVector<llvm::CallBase *, 2> Allocations;
  /// The size of the free list and the counters.
  uint64_t BookkeepingBytes = 0;
};

/// Pools that share a call of `free`, and so stand or fall together.
struct PoolGroup {
  Substitution Calls;
  llvm::SmallVector<Pool, 1> Pools;
};

/// Gives each type a pool of \p Capacity nodes, if some pointer to its nodes must be an index or
/// \p WantsAll, and if each call that frees one frees nothing else from the heap.
std::vector<PoolGroup> makePools(Probe &Known, TypeShapes &Types, uint64_t Capacity, bool WantsAll);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_POOLS_H
