//===- Stops.cpp - Calls that a kernel's wrapper refuses to make ----------===//

#include "oracle/kernel/Stops.h"

#include "oracle/Bench.h"
#include "oracle/Modules.h"
#include "oracle/Oracle.h"
#include "oracle/kernel/Measure.h"

#include "llvm/Support/Regex.h"

#include <csignal>

using namespace llvm;

namespace rmstruct {

std::optional<Stop> stopOf(const Behaviour &Run) {
  // The program may have left a line unfinished, and lli adds its own after an abort.
  const size_t Start = Run.Stderr.rfind("rm-struct: ");
  SmallVector<StringRef> Parts;
  if (Run.End != Ending::Crashed || Run.Code != SIGABRT || Start == std::string::npos ||
      !Regex("^rm-struct: (.* \\[([a-z-]+)\\])$")
           .match(StringRef(Run.Stderr).substr(Start).split('\n').first, &Parts))
    return std::nullopt;
  return Stop{Parts[1].str(), Parts[1].split("port '").second.split('\'').first.str(),
              Parts[2].str(), Start};
}

/// The bytes that \p Mode or the source give \p Port; 0 if they leave its extent to the pass.
static int64_t statedBytes(const KernelPort &Port, const Options &Mode) {
  const auto Count = Mode.PortExtents.find(Port.Name);
  const auto Size = Mode.PortElementBytes.find(Port.Name);
  return (Count == Mode.PortExtents.end() ? Port.Declared : Count->second) *
         (Size == Mode.PortElementBytes.end() ? Port.ElementBytes : Size->second);
}

/// Whether \p Use gives a wrapper any cause to stop with \p Code.
static bool givesCause(StringRef Code, const KernelPort &Port, const PortUse &Use,
                       const Options &Mode) {
  if (Code == "null-port")
    return Use.WasNull;
  if (Use.Low < 0 || (!Port.IsDescribed && !Mode.PortElementBytes.contains(Port.Name)))
    return true;
  const int64_t Stated = statedBytes(Port, Mode);
  const int64_t Element = std::max<int64_t>(Port.ElementBytes, 1);
  if (Code == "outside-extent")
    return Use.High > std::max(Stated, Element);
  const int64_t Most = std::max<int64_t>({Stated, Element, int64_t(alignTo(Use.High, Element))});
  // What lies beyond the caller's object differs from run to run.
  return Most > std::min(Use.Room, Use.Clear);
}

/// Errs on the side of the wrapper wherever the measurement cannot tell.
static Expected<bool> isJustified(const Stop &Stopped, const JitExecutor &Jit, StringRef Original,
                                  const Behaviour &Reference, const Options &Mode,
                                  const RunSetup &Setup) {
  if (Stopped.Code == "too-wide")
    return Mode.Hardware;
  if (!is_contained({"null-port", "overlap", "outside-extent"}, Stopped.Code))
    return true;
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = parseModule(Original, Context);
  if (!M)
    return M.takeError();
  const Symbols Tops = functionsNamed(**M, Mode.Top);
  if (Tops.size() != 1)
    return true;
  std::vector<KernelPort> Ports = portsOf(*cast<Function>(Tops.front()));
  erase_if(Ports, [&](const KernelPort &Port) {
    return Port.HeldAt && !Mode.PortExtents.contains(Port.Name);
  });
  // Shared state is a port too, and is not measured.
  if (none_of(Ports, [&](const KernelPort &Port) { return Port.Name == Stopped.Port; }))
    return true;
  Expected<MeasuredRun> Run = measure(Jit, Original, Tops.front()->getName(), Ports, Setup);
  if (!Run)
    return Run.takeError();
  if (!Run->IsComplete || firstDifference(Reference, Run->Seen))
    return true;
  // Of two ports that overlap, the message may name either.
  return any_of(zip(Ports, Run->Ports), [&](const auto &Each) {
    const auto &[Port, Use] = Each;
    return (Port.Name == Stopped.Port || Stopped.Code == "overlap") &&
           givesCause(Stopped.Code, Port, Use, Mode);
  });
}

Error Oracle::judgeStop(const Trial &T, const PassResult &Flattened, Judgement &Result) const {
  const Options Mode = modeOf(T.Passes).value_or(Options());
  const std::optional<Stop> Found = Result.Flattened ? stopOf(*Result.Flattened) : std::nullopt;
  if (!Found || Result.Outcome != Verdict::Mismatch || Mode.Top.empty())
    return Error::success();
  const Stop &Stopped = *Found;
  Behaviour SoFar = *Result.Original;
  Behaviour Printed = SoFar;
  Printed.Stdout = Result.Flattened->Stdout;
  Printed.Stderr = Result.Flattened->Stderr.substr(0, Stopped.OwnBytes);
  SoFar.Stdout.resize(std::min(SoFar.Stdout.size(), Printed.Stdout.size()));
  SoFar.Stderr.resize(std::min(SoFar.Stderr.size(), Printed.Stderr.size()));
  if (std::optional<Difference> Early = firstDifference(SoFar, Printed)) {
    Result.Signature = "wrong output before a stop";
    Result.Detail = "the first difference is in " + Early->place() +
                    ", before the wrapper stops: " + Stopped.Message;
    Result.FirstDifference = std::move(Early);
    return Error::success();
  }

  Expected<std::optional<std::string>> Original = originalOf(T);
  if (!Original || !*Original)
    return Original.takeError();
  Expected<bool> HasCause = isJustified(Stopped, Jit, **Original, *Result.Original, Mode, T.Setup);
  if (!HasCause)
    return HasCause.takeError();
  if (!*HasCause) {
    Result.Signature = "a stop without cause: " + Stopped.Code;
    Result.Detail =
        "the wrapper stops, and no call of the original gives cause: " + Stopped.Message;
    return Error::success();
  }
  Result.excuse(Flattened, Excuse::Stopped, "the wrapper stops the program: " + Stopped.Message,
                Stopped.Code);
  return Error::success();
}

} // namespace rmstruct
