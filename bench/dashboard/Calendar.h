//===- Calendar.h - Campaigns by night, with each program counted once ----===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_CALENDAR_H
#define RMSTRUCT_BENCH_DASHBOARD_CALENDAR_H

#include "fuzz/campaign/Digest.h"

#include <ctime>
#include <set>

namespace rmstruct {

/// As in "2026-01-31".
std::string localDate(std::time_t Time);

/// It refers to the campaigns that it is made from.
class Calendar {
public:
  static llvm::Expected<Calendar> of(llvm::ArrayRef<Digest> Campaigns);

  /// By date.
  const std::map<std::string, Totals> &nights() const { return Nights; }
  /// The night of the record that \p Store wrote at \p Time.
  std::string dateOf(const Digest &Store, int64_t Time) const;
  /// Whether \p Copy only repeats what is counted elsewhere, some of it in \p Original. So does a
  /// shard once it has been merged.
  bool repeats(const Digest &Copy, const Digest &Original) const {
    return !Counted.contains(&Copy) && Overlaps.contains({&Copy, &Original});
  }

private:
  struct Run {
    const Digest *Store;
    const Sitting *Part;
  };

  void date(std::vector<Run> Runs);
  llvm::Error count(const Run &Next, llvm::ArrayRef<Run> Earlier);

  std::map<std::string, Totals> Nights;
  std::map<const Sitting *, std::string> Dates;
  std::set<const Digest *> Counted;
  std::set<std::pair<const Digest *, const Digest *>> Overlaps;
};

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_CALENDAR_H
