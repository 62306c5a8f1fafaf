//===- Census.h - The struct types that a mode must not leave -------------===//

#ifndef RMSTRUCT_ORACLE_CHECKS_CENSUS_H
#define RMSTRUCT_ORACLE_CHECKS_CENSUS_H

#include "RmStruct/RmStruct.h"

namespace rmstruct {

/// One line for each place. With a top function only what `F.flat` reaches counts, and in a whole
/// program a visible function is no excuse for a struct result.
std::vector<std::string> structsLeft(const llvm::Module &M, const Options &Mode);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_CENSUS_H
