//===- WorkerProcess.h - A child that checks the programs that it is sent -===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_WORKERPROCESS_H
#define RMSTRUCT_FUZZ_CAMPAIGN_WORKERPROCESS_H

#include "fuzz/campaign/Worker.h"

#include <csignal>

namespace rmstruct {

enum class Pace : uint8_t {
  /// It compiles in its own process, and checks program after program until one fails.
  Fast,
  /// Each step gets a child, and there is only one program.
  Careful,
};

/// The supervisor's handle on a worker. Destroying it ends the worker and all that that has
/// started.
class WorkerProcess {
public:
  /// What the supervisor gets when an answer is ready. It is ignored unless someone waits for it.
  static constexpr int AnswerSignal = SIGURG;

  /// The arguments of `checkProgram` that are the same for all programs.
  struct Surroundings {
    const Checker &Tools;
    const Campaign &Store;
    const Agenda &Work;
    TriagePolicy Policy;
    llvm::StringRef HeaderFolder;
  };

  static llvm::Expected<std::unique_ptr<WorkerProcess>> start(Surroundings Given, Pace How);
  WorkerProcess(pid_t Id, int Socket, Pace How) : Id(Id), Socket(Socket), How(How) {}
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess();

  Pace pace() const { return How; }
  bool takesMore() const { return TakesMore && !Ending; }

  /// Of \p Policy, only the budget and the shares of time may differ from those at the start.
  void order(const ProgramId &Program, const TriagePolicy &Policy) const;
  /// Nothing while the worker is busy. An error is that of `checkProgram`.
  llvm::Expected<std::optional<Record>> takeAnswer();
  /// As `waitpid` tells it; nothing while the worker lives.
  std::optional<int> ending();

private:
  const pid_t Id;
  const int Socket;
  const Pace How;
  bool TakesMore = true;
  std::optional<int> Ending;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_WORKERPROCESS_H
