//===- TextCalls.h - Keep a library's code for text out of a kernel -------===//
//
// The C++ library and the vendors define such functions in headers. They are no
// hardware, so until the kernel is finished it calls a declaration in their place,
// and they stay as they are:
//
//   call @to_string(ptr sret %text, ptr %x)     memcpy(%copy, %x)
//                                               call @to_string.text(ptr sret %text, ptr %copy)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_KERNEL_TEXTCALLS_H
#define RMSTRUCT_KERNEL_TEXTCALLS_H

#include "llvm/IR/Module.h"

namespace rmstruct {

inline constexpr llvm::StringLiteral HiddenTextSuffix = ".text";

/// The declaration that a kernel calls instead of \p Callee; null if that is no such function.
llvm::Function *hideTextFunction(llvm::Function &Callee);

/// Makes bytes of the strings and streams in the kernel's \p Functions, gives hidden functions
/// copies of the numbers that they format, and keeps those functions as they are through the plan.
void isolateText(llvm::ArrayRef<llvm::Function *> Functions);

void revealTextFunctions(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_TEXTCALLS_H
