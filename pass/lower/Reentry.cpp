//===- Reentry.cpp - Whether the program can run within a library call ----===//

#include "lower/Reentry.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringRef HandlerSetters[] = {"signal",     "sigaction", "__sysv_signal",
                                        "bsd_signal", "sigset",    "sysv_signal"};
/// With these, any code may run in a call that waits.
constexpr StringRef CallbackSetters[] = {"fopencookie", "funopen", "pthread_cancel",
                                         "register_printf_specifier", "register_printf_function"};

bool usesAny(const Module &M, ArrayRef<StringRef> Names) {
  return any_of(Names, [&](StringRef Name) { return M.getFunction(Name); });
}

/// Whether \p I keeps to what C allows a handler: its own variables, flags, and to end at once.
bool isHarmlessInHandler(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I)) {
    const StringRef Name = Call->getCalledOperand()->getName();
    return is_contained({"_exit", "_Exit", "abort", "alarm", "signal", "__sysv_signal"}, Name);
  }
  const Value *Address = getLoadStorePointerOperand(&I);
  if (!Address)
    return !I.mayReadOrWriteMemory() || I.isAtomic() || I.isLifetimeStartOrEnd();
  Type *Accessed = isa<LoadInst>(I) ? I.getType() : I.getOperand(0)->getType();
  return I.isAtomic() || isa<AllocaInst>(getUnderlyingObject(Address)) ||
         (I.isVolatile() && Accessed->isIntegerTy() && Accessed->getIntegerBitWidth() <= 32);
}

/// `sigaction` takes its handler from memory, so any function whose type fits may be one.
bool hasBusyHandler(const Module &M) {
  return usesAny(M, HandlerSetters) && any_of(M, [](const Function &F) {
           const bool Fits = F.getReturnType()->isVoidTy() &&
                             (F.arg_empty() || F.getArg(0)->getType()->isIntegerTy());
           return Fits && F.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true) &&
                  F.getSection() != ".text.startup" &&
                  (F.isDeclaration() || !all_of(instructions(F), isHarmlessInHandler));
         });
}

/// A class that is derived from one of the library's buffers inherits some of its many virtual
/// functions, and its table then names them.
bool hasOwnStreamBuffer(const Module &M) {
  return any_of(M, [](const Function &F) {
    const StringRef Name = F.getName();
    if (!Name.starts_with("_ZN") ||
        none_of(ArrayRef<StringRef>{"basic_streambuf", "basic_stringbuf", "basic_filebuf"},
                [&](StringRef Class) { return Name.contains(Class); }))
      return false;
    SmallVector<const User *, 8> Holders(F.users());
    while (!Holders.empty()) {
      const User *Next = Holders.pop_back_val();
      if (isa<GlobalVariable>(Next) && !cast<GlobalVariable>(Next)->isDeclarationForLinker())
        return true;
      if (isa<ConstantAggregate, ConstantExpr>(Next))
        append_range(Holders, Next->users());
    }
    return false;
  });
}

} // namespace

bool startsThreads(const Module &M) {
  static constexpr StringRef Starters[] = {
      "pthread_create", "thrd_create",   "_ZNSt6thread15_M_start_thread",
      "__kmpc_fork_",   "GOMP_parallel", "CreateThread",
      "_beginthread",   "dispatch_async"};
  return any_of(M, [](const Function &F) {
    return F.isDeclaration() &&
           any_of(Starters, [&](StringRef Name) { return F.getName().starts_with(Name); });
  });
}

Reentry::Reentry(const Module &M, bool IsWholeProgram)
    : IsWholeProgram(IsWholeProgram),
      WhileWaiting(usesAny(M, CallbackSetters) || hasBusyHandler(M)),
      ThroughStreamBuffer(WhileWaiting || hasOwnStreamBuffer(M)) {}

bool Reentry::allowsCopy(const LibraryFunction &Callee, const Value &Storage, bool Writes) const {
  // The code of other modules cannot see the variable, but it can leave a call that has written to
  // it: a stream buffer by an exception, and a handler by `siglongjmp`, past all local variables.
  const bool OthersMatter = Writes && !IsWholeProgram;
  switch (Callee.Reenters) {
  case LibraryFunction::Reentry::Never:
    break;
  case LibraryFunction::Reentry::WhileWaiting:
    return !WhileWaiting && !(OthersMatter && !isa<AllocaInst>(Storage) &&
                              Callee.Returns == LibraryFunction::Result::Interrupted);
  case LibraryFunction::Reentry::ThroughStreamBuffer:
    return !ThroughStreamBuffer && !OthersMatter;
  }
  return true;
}

} // namespace rmstruct
