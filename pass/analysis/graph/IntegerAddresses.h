//===- IntegerAddresses.h - Addresses that are integers only to be related ===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_INTEGERADDRESSES_H
#define RMSTRUCT_ANALYSIS_GRAPH_INTEGERADDRESSES_H

#include "llvm/IR/Instruction.h"

namespace rmstruct {

/// The pointer whose address the integer \p V is, plus a constant that is added to \p Bias.
llvm::Value *pointerBehind(llvm::Value *V, int64_t &Bias);

/// Whether \p U subtracts or compares two addresses.
bool relatesAddresses(const llvm::User *U);

/// Whether the address in the integer \p I is only ever related to other addresses.
bool isOnlyRelated(llvm::Instruction &I);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_INTEGERADDRESSES_H
