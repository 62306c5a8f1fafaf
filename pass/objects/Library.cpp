//===- Library.cpp - What C library functions do with their pointers ------===//

#include "objects/Library.h"

#include "objects/Formats.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// One letter for each argument:
///   r, w   a string that is read or written     R, W   a block of n (times m) bytes
///   n, m   the factors of that size             digit  a scalar of that size
///   e      a string, if the end pointer is null
///   -      not a block                          p, s   then come printf's or scanf's arguments
///   c      a function that is called with pointers to two elements of the block
///   i      an `int`, which tells POSIX's function from a user's of the same name
/// After "=", the result points into the first argument.
StringRef signatureOf(StringRef Name) {
  static const StringMap<StringRef> Table = {
      {"strlen", "r"},      {"strnlen", "Rn"},   {"strcmp", "rr"},     {"strncmp", "RRn"},
      {"strcasecmp", "rr"}, {"strcoll", "rr"},   {"strcpy", "=wr"},    {"strncasecmp", "RRn"},
      {"stpcpy", "=wr"},    {"strncpy", "=WRn"}, {"strcat", "=wr"},    {"strncat", "=wRn"},
      {"strchr", "=r-"},    {"strrchr", "=r-"},  {"strstr", "=rr"},    {"strpbrk", "=rr"},
      {"strspn", "rr"},     {"strcspn", "rr"},   {"strdup", "r"},      {"strndup", "Rn"},
      {"memcmp", "RRn"},    {"bcmp", "RRn"},     {"memchr", "=R-n"},   {"memset", "=W-n"},
      {"memcpy", "=WRn"},   {"memmove", "=WRn"}, {"bzero", "Wn"},      {"qsort", "Wnmc"},
      {"atoi", "r"},        {"atol", "r"},       {"atoll", "r"},       {"atof", "r"},
      {"puts", "r"},        {"fputs", "r-"},     {"fgets", "=Wn-"},    {"perror", "r"},
      {"fread", "Wnm-"},    {"fwrite", "Rnm-"},  {"read", "iWn"},      {"write", "iRn"},
      {"fopen", "rr"},      {"remove", "r"},     {"getenv", "r"},      {"printf", "rp"},
      {"fprintf", "-rp"},   {"sprintf", "wrp"},  {"snprintf", "Wnrp"}, {"scanf", "rs"},
      {"fscanf", "-rs"},    {"sscanf", "rrs"},   {"vsprintf", "wr-"},  {"vsnprintf", "Wnr-"},
      {"frexp", "-4"},      {"frexpf", "-4"},    {"modf", "-8"},       {"modff", "-4"},
      {"sincos", "-88"},    {"sincosf", "-44"},  {"time", "8"},        {"rand_r", "4"},
      {"strtol", "e--"},    {"strtoul", "e--"},  {"strtoll", "e--"},   {"strtoull", "e--"},
      {"strtod", "e-"},     {"strtof", "e-"},
  };
  // The stream operators of libstdc++ for strings, blocks and numbers.
  static const StringMap<StringRef> Streams = {
      {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "-r"},
      {"_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l", "-Rn"},
      {"_ZNSo5writeEPKcl", "-Rn"},
      {"_ZNSi4readEPcl", "-Wn"},
      {"_ZNSirsERs", "-2"},
      {"_ZNSirsERt", "-2"},
      {"_ZNSirsERi", "-4"},
      {"_ZNSirsERj", "-4"},
      {"_ZNSirsERf", "-4"},
      {"_ZNSirsERl", "-8"},
      {"_ZNSirsERm", "-8"},
      {"_ZNSirsERd", "-8"},
  };
  return (Name.starts_with("_Z") ? Streams : Table).lookup(Name);
}

StringRef declaredCalleeOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() ? Callee->getName() : "";
}

/// An argument that several conversions use is one block.
void addFormatted(const CallBase &Call, unsigned First, bool Scans, LibraryCall &Known) {
  StringRef Format;
  if (!getConstantStringInfo(Call.getArgOperand(First - 1), Format))
    return;
  for (const Conversion &C : conversionsOf(Format, Scans)) {
    if (C.Argument >= Call.arg_size() - First)
      continue;
    auto *Same = find_if(Known.Blocks, [&](auto &B) { return B.Index == First + C.Argument; });
    if (Same == Known.Blocks.end()) {
      Known.Blocks.push_back({First + C.Argument, C.Writes, C.MaxBytes});
      continue;
    }
    Same->Writes |= C.Writes;
    Same->MaxBytes = std::max(Same->MaxBytes, C.MaxBytes);
  }
}

} // namespace

HeapCall heapCallOf(const CallBase &Call) {
  using enum HeapCall::Kind;
  if (Call.arg_size() > 2 || Call.getType()->isIntegerTy())
    return {};
  // The letters stand for the result and the parameters: a pointer, a size, or nothing.
  auto [Does, Signature] =
      StringSwitch<std::pair<HeapCall::Kind, StringRef>>(declaredCalleeOf(Call))
          .Case("malloc", {Malloc, "ps"})
          .Case("calloc", {Calloc, "pss"})
          .Case("realloc", {Realloc, "pps"})
          .Case("free", {Free, "-p"})
          .Case("_Znwm", {New, "ps"})
          .Case("_Znam", {New, "ps"})
          .Case("_Znwj", {New, "ps"})
          .Case("_Znaj", {New, "ps"})
          .Case("_ZnwmRKSt9nothrow_t", {New, "psp"})
          .Case("_ZnamRKSt9nothrow_t", {New, "psp"})
          .Case("_ZnwjRKSt9nothrow_t", {New, "psp"})
          .Case("_ZnajRKSt9nothrow_t", {New, "psp"})
          .Case("_ZdlPv", {Delete, "-p"})
          .Case("_ZdaPv", {Delete, "-p"})
          .Case("_ZdlPvm", {Delete, "-ps"})
          .Case("_ZdaPvm", {Delete, "-ps"})
          .Case("_ZdlPvj", {Delete, "-ps"})
          .Case("_ZdaPvj", {Delete, "-ps"})
          .Default({None, ""});
  if (Does == None || Call.isMustTailCall() || (isa<InvokeInst>(Call) && Does != New))
    return {};
  LLVMContext &Context = Call.getContext();
  std::string Actual;
  for (Type *T : Call.getFunctionType()->subtypes())
    Actual += T == PointerType::get(Context, 0)                    ? 'p'
              : T == Call.getDataLayout().getIndexType(Context, 0) ? 's'
              : T->isVoidTy()                                      ? '-'
                                                                   : '?';
  return {Actual == Signature ? Does : None};
}

std::string heapNameOf(CallBase &Call) {
  for (DbgVariableRecord *Record : debugValuesOf(Call))
    if (!Record->getVariable()->getName().empty())
      return Record->getVariable()->getName().str();
  return "heap";
}

LibraryCall libraryCallOf(const CallBase &Call) {
  StringRef Name = declaredCalleeOf(Call);
  if (!Name.consume_front("__isoc99_"))
    Name.consume_front("__isoc23_");
  StringRef Letters = signatureOf(Name);
  LibraryCall Known;
  Known.ReturnsIntoFirst = Letters.consume_front("=");
  const StringRef Fixed = Letters.rtrim("ps");
  if (Fixed.empty() || Call.getFunctionType()->getNumParams() != Fixed.size() ||
      (Fixed.starts_with("i") && !Call.getArgOperand(0)->getType()->isIntegerTy(32)))
    return {};
  auto Factor = [&](char Letter) -> Value * {
    Value *Argument = Fixed.contains(Letter) ? Call.getArgOperand(Fixed.find(Letter)) : nullptr;
    return Argument && Argument->getType()->isIntegerTy() ? Argument : nullptr;
  };

  if (Value *Size = Factor('n');
      Size && Name != "fgets" &&
      Size->getType() != Call.getDataLayout().getIndexType(Call.getContext(), 0))
    return {};

  for (unsigned Index = 0; Index < Fixed.size(); ++Index) {
    const char Letter = Fixed[Index];
    if (Letter == 'r' || Letter == 'w')
      Known.Blocks.push_back({Index, Letter == 'w'});
    // With an end pointer, `strtol` and its kin hand a pointer back through memory.
    else if (Letter == 'e' && isa<ConstantPointerNull>(Call.getArgOperand(1)))
      Known.Blocks.push_back({Index, false});
    else if ((Letter == 'R' || Letter == 'W') && !Fixed.contains('m') == !Factor('m'))
      Known.Blocks.push_back({Index, Letter == 'W', Interval::Infinity, Factor('n'), Factor('m')});
    else if (Letter == 'c')
      Known.Comparator = Call.getArgOperand(Index);
    else if (isDigit(Letter))
      Known.Blocks.push_back({Index, true, Letter - '0'});
  }
  if (Name == "strcpy" && Call.getArgOperand(1)->getType()->isPointerTy())
    if (const uint64_t Bytes = GetStringLength(Call.getArgOperand(1)))
      Known.Blocks.front().MaxBytes = static_cast<int64_t>(Bytes);
  if (Fixed != Letters)
    addFormatted(Call, Fixed.size(), Letters.ends_with("s"), Known);
  erase_if(Known.Blocks, [&](const BlockArgument &Block) {
    return !Call.getArgOperand(Block.Index)->getType()->isPointerTy();
  });
  Known.ReturnsIntoFirst &=
      Call.getType()->isPointerTy() && !Known.Blocks.empty() && Known.Blocks.front().Index == 0;
  return Known;
}

SmallVector<Value *, 3> callbackArgumentsOf(const Use &Callback) {
  const auto &Call = *cast<CallBase>(Callback.getUser());
  // The position of the callback, and then those of its arguments.
  const StringRef Positions = StringSwitch<StringRef>(declaredCalleeOf(Call))
                                  .Case("__cxa_throw", "20")
                                  .Case("__cxa_atexit", "01")
                                  .Case("__cxa_thread_atexit", "01")
                                  .Case("pthread_create", "23")
                                  .Case("thrd_create", "12")
                                  .Case("qsort", "300")
                                  .Case("qsort_r", "3004")
                                  .Case("bsearch", "401")
                                  .Case("lfind", "401")
                                  .Case("lsearch", "401")
                                  .Default("");
  auto IndexOf = [](char Digit) { return hexDigitValue(Digit); };
  if (Positions.empty() || IndexOf(Positions.front()) != Callback.getOperandNo() ||
      IndexOf(*max_element(Positions)) >= Call.arg_size())
    return {};
  return map_to_vector<3>(Positions.drop_front(),
                          [&](char Digit) { return Call.getArgOperand(IndexOf(Digit)); });
}

} // namespace rmstruct
