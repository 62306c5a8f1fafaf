//===- CrashStack.cpp - Where a forked child crashed ----------------------===//

#include "oracle/run/CrashStack.h"

#include "oracle/run/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

#include <array>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

using namespace llvm;

namespace rmstruct {

static constexpr size_t MaxFrames = 46;

static void replyWithStack(int Signal) {
  // The handler and the kernel's return stub come first.
  constexpr int HandlerFrames = 2;
  std::array<void *, HandlerFrames + MaxFrames> Frames = {};
  int Count = backtrace(Frames.data(), Frames.size());
  if (Count > HandlerFrames)
    reply({reinterpret_cast<const char *>(&Frames[HandlerFrames]),
           (Count - HandlerFrames) * sizeof(void *)});
  raise(Signal);
}

void replyWithStackOnCrash() {
  // The first call loads the unwinder, which a handler must not do with a damaged heap.
  void *Frame = nullptr;
  backtrace(&Frame, 1);

  // A stack of its own lets the handler report a stack overflow.
  static std::array<char, size_t{1} << 17> HandlerStack;
  stack_t Stack = {HandlerStack.data(), 0, HandlerStack.size()};
  sigaltstack(&Stack, nullptr);
  struct sigaction Action = {};
  Action.sa_handler = replyWithStack;
  Action.sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(Signal, &Action, nullptr);
}

static std::string withoutParameters(const std::string &Symbol) {
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()) || !Demangler.isFunction())
    return Symbol;
  std::unique_ptr<char, decltype(&free)> Name(Demangler.getFunctionName(nullptr, nullptr), free);
  return Name.get();
}

static StackFrame describeFrame(char *Address) {
  Dl_info Info = {};
  link_map *Object = nullptr;
  if (!dladdr1(Address, &Info, reinterpret_cast<void **>(&Object), RTLD_DL_LINKMAP))
    return {"(unknown code)", false};
  StringRef Library = sys::path::filename(Object->l_name);
  const uint64_t Offset = reinterpret_cast<uintptr_t>(Address) - Object->l_addr;
  const std::string Unnamed = Library.str() + "+0x" + utohexstr(Offset);
  for (StringRef Prefix : {"libLLVM", "libc.so", "libstdc++", "libgcc_s"})
    if (Library.starts_with(Prefix))
      return {Info.dli_sname ? withoutParameters(Info.dli_sname) : Unnamed};

  // Our own functions are not exported, so their names must come from the symbol table.
  static symbolize::LLVMSymbolizer Symbolizer([] {
    symbolize::LLVMSymbolizer::Options Options;
    Options.Demangle = false;
    return Options;
  }());
  std::string Path = Library.empty() ? "/proc/self/exe" : Object->l_name;
  std::optional<DILineInfo> Line = expectedToOptional(Symbolizer.symbolizeCode(Path, {Offset}));
  if (Line && Line->FunctionName != DILineInfo::BadString)
    return {withoutParameters(Line->FunctionName), true};
  return {Unnamed, true};
}

std::vector<StackFrame> passFramesIn(StringRef Reply) {
  std::vector<StackFrame> Frames;
  for (; Reply.size() >= sizeof(char *); Reply = Reply.drop_front(sizeof(char *))) {
    char *Address = nullptr;
    std::memcpy(static_cast<void *>(&Address), Reply.data(), sizeof(char *));
    // After a call that does not return, the return address is already in the next function.
    Frames.push_back(describeFrame(Frames.empty() ? Address : Address - 1));
  }
  auto Outermost = find_if(reverse(Frames), [](const StackFrame &Frame) {
    return Frame.Function.starts_with("llvm::PassManager<llvm::Module");
  });
  // Without a pass manager, the stack is too deep to show it, or LLVM has crashed on the output.
  if (Outermost == Frames.rend() && Frames.size() < MaxFrames && !Frames.empty() &&
      !Frames.front().IsOwn)
    Outermost = std::make_reverse_iterator(find_if(Frames, std::mem_fn(&StackFrame::IsOwn)));
  if (Outermost != Frames.rend())
    Frames.erase(Outermost.base(), Frames.end());
  return Frames;
}

} // namespace rmstruct
