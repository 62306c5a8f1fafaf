//===- GuardRuntime.cpp - What a guarded program calls --------------------===//

#include "fuzz/triage/GuardRuntime.h"

#include "oracle/run/Process.h"

#include "llvm/Support/MathExtras.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <sys/mman.h>
#include <unistd.h>

namespace rmstruct::guard {
namespace {

enum class Storage : uint8_t { Global, Constant, Local, Heap };

struct Object {
  char *Start;
  uint64_t Size;
  Storage Kind;
  bool Live = true;
};

} // namespace

static constexpr uint64_t ArenaSize = uint64_t{1} << 30;
static constexpr uint64_t GoldenRatio = 0x9E3779B97F4A7C15;

/// Locals and the heap come from an arena that is never reused, so a stale pointer stays stale.
static char *Arena;
static uint64_t ArenaUsed;
static uint8_t FillByte;
static uint64_t *PathDigest;
static std::map<char *, Object> Objects;
static std::vector<char *> Locals;

static void require(bool Holds, llvm::StringRef Otherwise) {
  if (Holds)
    return;
  reply(Otherwise);
  _exit(1);
}

/// The object that holds \p Address, counting its red zone.
static Object *objectAt(char *Address) {
  auto After = Objects.upper_bound(Address);
  if (After == Objects.begin())
    return nullptr;
  Object &Found = std::prev(After)->second;
  return Address < Found.Start + Found.Size + RedZone ? &Found : nullptr;
}

static bool isInArena(const char *Address) {
  return Address >= Arena && Address < Arena + ArenaSize;
}

/// Unless the fill is zero, the bytes vary with their place, or two uninitialised values would be
/// equal under every fill.
static void fill(char *Start, uint64_t Size) {
  for (char *Byte = Start; Byte != Start + Size; ++Byte)
    *Byte = static_cast<char>(FillByte * (((Byte - Arena) * GoldenRatio >> 56) | 1));
}

static char *addObject(uint64_t Size, uint64_t Alignment, Storage Kind) {
  ArenaUsed = llvm::alignTo(ArenaUsed + RedZone, Alignment);
  require(Size < ArenaSize && ArenaUsed + Size < ArenaSize, "out of guarded memory");
  char *Start = Arena + ArenaUsed;
  ArenaUsed += Size;
  fill(Start, Size);
  Objects.emplace_hint(Objects.end(), Start, Object{Start, Size, Kind});
  return Start;
}

void start(uint8_t Fill, uint64_t *Path) {
  // These pages move the code and the globals, which are mapped next.
  for (unsigned Page = 0; Page < Fill; ++Page)
    std::ignore = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void *Mapped = mmap(nullptr, ArenaSize, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(Mapped != MAP_FAILED, "out of guarded memory");
  Arena = static_cast<char *>(Mapped);
  ArenaUsed = 17 * uint64_t{Fill};
  FillByte = Fill;
  PathDigest = Path;
}

void extendPath(uint64_t Choice) {
  if (PathDigest)
    *PathDigest = llvm::rotl((*PathDigest + Choice + 1) * GoldenRatio, 29);
}

void addGlobal(char *Start, uint64_t Size, uint64_t IsConstant) {
  Objects.emplace(Start, Object{Start, Size, IsConstant ? Storage::Constant : Storage::Global});
}

uint64_t enterFrame() { return Locals.size(); }

void leaveFrame(uint64_t Frame) {
  for (; Locals.size() > Frame; Locals.pop_back())
    Objects.erase(Locals.back());
}

char *addLocal(uint64_t Size, uint64_t Alignment, const char *Contents) {
  char *Start = addObject(Size, Alignment, Storage::Local);
  if (Contents)
    std::memcpy(Start, Contents, Size);
  return Locals.emplace_back(Start);
}

void setLive(char *Local, uint64_t IsLive) {
  if (Object *Found = objectAt(Local); Found && Found->Kind == Storage::Local) {
    Found->Live = IsLive;
    fill(Found->Start, Found->Size);
  }
}

char *allocate(uint64_t Size) {
  // Its pieces might fit, and an optimiser may take it to succeed.
  require(Size < ArenaSize || Size > PTRDIFF_MAX, "an allocation that may or may not fail");
  return Size < ArenaSize ? addObject(Size, alignof(std::max_align_t), Storage::Heap) : nullptr;
}

char *allocateZeroed(uint64_t Count, uint64_t Size) {
  char *Start = allocate(llvm::SaturatingMultiply(Count, Size));
  if (Start)
    std::memset(Start, 0, Count * Size);
  return Start;
}

char *reallocate(char *Old, uint64_t Size) {
  Object *Found = objectAt(Old);
  if (Old && !Found && !isInArena(Old))
    return static_cast<char *>(std::realloc(Old, Size));
  require(Size > 0, "a reallocation to no size");
  char *Start = allocate(Size);
  if (!Start)
    return nullptr;
  if (Found)
    std::memcpy(Start, Found->Start, std::min(Size, Found->Size));
  release(Old);
  return Start;
}

void release(char *Start) {
  Object *Found = objectAt(Start);
  // Null, or memory that the C library handed out.
  if (!Found && !isInArena(Start))
    return;
  require(Found && Found->Kind == Storage::Heap && Found->Start == Start, "an invalid free");
  Objects.erase(Start);
}

void checkAccess(char *Base, char *Address, uint64_t Size, uint64_t Writes) {
  if (Size == 0)
    return;
  Object *Found = objectAt(Base);
  if (!Found) {
    // Memory of the C library, such as argv, is beyond judgement.
    require(Base && !isInArena(Base) && !objectAt(Address), "an access through a stray pointer");
    return;
  }
  auto Offset = static_cast<uint64_t>(Address - Found->Start);
  extendPath(Offset);
  require(Found->Live, "an access to a dead local");
  require(Size <= Found->Size && Offset <= Found->Size - Size, "an access outside its object");
  require(!Writes || Found->Kind != Storage::Constant, "a write to a constant");
}

void checkIndex(uint64_t Index, uint64_t Count) {
  require(Index < Count, "an index outside its array");
}

void checkCopy(const char *To, const char *From, uint64_t Size) {
  require(To == From || To + Size <= From || From + Size <= To, "an overlapping memcpy");
}

void reachUnreachable() { require(false, "unreachable code"); }

} // namespace rmstruct::guard
