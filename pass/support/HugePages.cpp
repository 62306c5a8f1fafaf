//===- HugePages.cpp - Spare large tables most of their page faults -------===//

#include "support/HugePages.h"

#include "llvm/Support/MathExtras.h"

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace rmstruct {

void preferHugePages([[maybe_unused]] void *Block, [[maybe_unused]] size_t Bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t HugePage = size_t(2) << 20;
  // A list may use only the start of its room, and that alone must not cost a whole huge page.
  const auto Start = reinterpret_cast<uintptr_t>(Block);
  const size_t Skipped = llvm::alignTo(Start + HugePage / 4, HugePage) - Start;
  if (Bytes >= Skipped + HugePage)
    madvise(static_cast<char *>(Block) + Skipped, llvm::alignDown(Bytes - Skipped, HugePage),
            MADV_HUGEPAGE);
#endif
}

} // namespace rmstruct
