//===- Stops.h - Calls that a kernel's wrapper refuses to make ------------===//

#ifndef RMSTRUCT_ORACLE_KERNEL_STOPS_H
#define RMSTRUCT_ORACLE_KERNEL_STOPS_H

#include "oracle/run/Behaviour.h"

namespace rmstruct {

/// The program has printed `rm-struct: ...port 'NAME'... [CODE]`, and aborted.
struct Stop {
  /// The line, without the tool's name.
  std::string Message;
  std::string Port;
  std::string Code;
  /// Of stderr, before the line.
  size_t OwnBytes = 0;
};

std::optional<Stop> stopOf(const Behaviour &Run);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_KERNEL_STOPS_H
