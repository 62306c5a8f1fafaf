//===- GuardRuntime.h - What a guarded program calls ----------------------===//
//
// The program runs in a fork of the tool, and calls these by address. Each number is 64 bits wide,
// so that no call needs an extension attribute.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_GUARDRUNTIME_H
#define RMSTRUCT_FUZZ_TRIAGE_GUARDRUNTIME_H

#include <cstdint>

namespace rmstruct::guard {

/// Unowned bytes after each object, so that an address just past it names no other.
inline constexpr uint64_t RedZone = 64;

/// Call this first, once, in the child. \p Path may be null; see `GuardOptions`.
void start(uint8_t Fill, uint64_t *Path);

void extendPath(uint64_t Choice);

void addGlobal(char *Start, uint64_t Size, uint64_t IsConstant);

/// Locals that are added after `enterFrame` die at the matching `leaveFrame`.
uint64_t enterFrame();
void leaveFrame(uint64_t Frame);
/// \p Contents is null, or the bytes to start with.
char *addLocal(uint64_t Size, uint64_t Alignment, const char *Contents);
void setLive(char *Local, uint64_t IsLive);

char *allocate(uint64_t Size);
char *allocateZeroed(uint64_t Count, uint64_t Size);
char *reallocate(char *Old, uint64_t Size);
void release(char *Start);

/// \p Address was derived from \p Base, and must stay within the same object.
void checkAccess(char *Base, char *Address, uint64_t Size, uint64_t Writes);
void checkIndex(uint64_t Index, uint64_t Count);
void checkCopy(const char *To, const char *From, uint64_t Size);
void reachUnreachable();

} // namespace rmstruct::guard

#endif // RMSTRUCT_FUZZ_TRIAGE_GUARDRUNTIME_H
