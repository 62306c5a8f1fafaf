//===- Times.h - Wall-clock and CPU time, read together -------------------===//

#ifndef RMSTRUCT_ORACLE_RUN_TIMES_H
#define RMSTRUCT_ORACLE_RUN_TIMES_H

#include <chrono>

#include <sys/resource.h>

namespace rmstruct {

/// In seconds.
struct Times {
  double Wall = 0;
  /// Of this process and of its finished children.
  double Cpu = 0;

  static Times now() {
    std::chrono::duration<double> Wall = std::chrono::steady_clock::now().time_since_epoch();
    Times Now = {Wall.count()};
    for (auto Whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
      rusage Usage = {};
      getrusage(Whose, &Usage);
      for (timeval Part : {Usage.ru_utime, Usage.ru_stime})
        Now.Cpu += double(Part.tv_sec) + double(Part.tv_usec) / 1e6;
    }
    return Now;
  }

  Times operator-(const Times &Other) const { return {Wall - Other.Wall, Cpu - Other.Cpu}; }
  void operator+=(const Times &Other) { *this = {Wall + Other.Wall, Cpu + Other.Cpu}; }
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_TIMES_H
