//===- HugePages.h - Spare large tables most of their page faults ---------===//

#ifndef RMSTRUCT_SUPPORT_HUGEPAGES_H
#define RMSTRUCT_SUPPORT_HUGEPAGES_H

#include <cstddef>
#include <vector>

namespace rmstruct {

/// Only a hint, which does nothing for a small block or on a system without such pages.
void preferHugePages(void *Block, size_t Bytes);

/// Room that is never used costs next to nothing, whereas growing copies a list to fresh pages.
template <typename T> void reserveLarge(std::vector<T> &List, size_t Count) {
  List.reserve(Count);
  preferHugePages(List.data(), List.capacity() * sizeof(T));
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_HUGEPAGES_H
