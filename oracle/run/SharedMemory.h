//===- SharedMemory.h - Memory that a child writes and its parent reads ---===//

#ifndef RMSTRUCT_ORACLE_RUN_SHAREDMEMORY_H
#define RMSTRUCT_ORACLE_RUN_SHAREDMEMORY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ErrorHandling.h"

#include <memory>
#include <sys/mman.h>

namespace rmstruct {

/// An array that forks do not copy. What a child has written is there however it ends.
template <typename Element> class SharedMemory : public llvm::MutableArrayRef<Element> {
  static_assert(std::is_trivially_destructible_v<Element>, "a child's heap is its own");

public:
  explicit SharedMemory(size_t Count = 1) : llvm::MutableArrayRef<Element>(map(Count), Count) {
    std::uninitialized_value_construct_n(this->data(), Count);
  }
  SharedMemory(const SharedMemory &) = delete;
  SharedMemory &operator=(const SharedMemory &) = delete;
  ~SharedMemory() { munmap(this->data(), bytesFor(this->size())); }

private:
  static size_t bytesFor(size_t Count) { return std::max<size_t>(Count, 1) * sizeof(Element); }

  static Element *map(size_t Count) {
    void *Start =
        mmap(nullptr, bytesFor(Count), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (Start == MAP_FAILED)
      llvm::report_bad_alloc_error("cannot map shared memory");
    return static_cast<Element *>(Start);
  }
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_SHAREDMEMORY_H
