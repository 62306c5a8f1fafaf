//===- Habits.h - What any kernel and its bench may do besides their work -===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FAMILIES_HABITS_H
#define RMSTRUCT_FUZZ_STRUCTS_FAMILIES_HABITS_H

#include "fuzz/structs/families/Code.h"

namespace rmstruct::families {

struct Habit {
  /// More parameters of the kernel, each ending in a comma, and the `;port=` of those that need it.
  std::string Parameters = {};
  std::string Extents = {};
  /// Writes the end of the kernel's body, which sees its ordinary ports.
  std::function<void(const Scope &Ports)> InKernel = [](const Scope &) {};
  /// Writes what comes before the calls, and returns the arguments for `Parameters`. It sees the
  /// objects behind the ordinary ports.
  std::function<std::string(const Scope &Objects)> BeforeCalls = [](const Scope &) { return ""; };
  Writer AfterCalls = [] {};
};

/// None, one or several, which work on records of the type \p Main. \p MayAlias allows those that
/// reach a port by another way than its parameter.
std::vector<Habit> anyHabits(Draft &D, const Type &Main, bool MayAlias);

} // namespace rmstruct::families

#endif // RMSTRUCT_FUZZ_STRUCTS_FAMILIES_HABITS_H
