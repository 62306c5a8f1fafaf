//===- LibraryTable.cpp - The functions of the C library that the pass knows =//

#include "analysis/objects/LibraryTable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct {
namespace {

class LibraryTable {
public:
  LibraryTable() {
    addStrings();
    addBlocks();
    addInputAndOutput();
    addStreams();
    addTime();
    addFortified();
  }

  StringMap<LibraryFunction> Rows;

private:
  using enum Role;
  using enum LibraryFunction::Result;
  using enum LibraryFunction::Reentry;
  using Method = LibraryFunction::Method;
  using Struct = LibraryFunction::Struct;

  void add(StringRef Names, const LibraryFunction &Row) {
    for (const StringRef Name : split(Names, ' '))
      Rows[Name] = Row;
  }

  void addStrings() {
    add("strlen strdup atoi atol atoll atof remove getenv", {.Parameters = {ReadsString}});
    add("strcmp strcasecmp strcoll strspn strcspn fopen",
        {.Parameters = {ReadsString, ReadsString}});
    add("strnlen strndup", {.Parameters = {ReadsBoundedString, Size}});
    add("strncmp strncasecmp", {.Parameters = {ReadsBoundedString, ReadsBoundedString, Size}});
    add("strcpy stpcpy strcat", {.Parameters = {WritesString, ReadsString}, .Returns = IntoFirst});
    add("strncat", {.Parameters = {WritesString, ReadsBoundedString, Size}, .Returns = IntoFirst});
    add("strncpy", {.Parameters = {WritesBlock, ReadsBoundedString, Size}, .Returns = IntoFirst});
    add("strchr strrchr", {.Parameters = {ReadsString, Number}, .Returns = IntoFirst});
    add("strstr strpbrk", {.Parameters = {ReadsString, ReadsString}, .Returns = IntoFirst});
    add("strtol strtoul strtoll strtoull", {.Parameters = {ParsesString, OtherPointer, Number}});
    add("strtod strtof", {.Parameters = {ParsesString, OtherPointer}});
    add("sprintf", {.Parameters = {WritesString, PrintFormat}});
    add("snprintf", {.Parameters = {WritesBlock, Size, PrintFormat}});
    add("vsprintf", {.Parameters = {WritesString, ReadsString, OtherPointer}});
    add("vsnprintf", {.Parameters = {WritesBlock, Size, ReadsString, OtherPointer}});
    add("sscanf", {.Parameters = {ReadsString, ScanFormat}});
  }

  void addBlocks() {
    add("memcmp bcmp", {.Parameters = {ReadsBlock, ReadsBlock, Size}, .Gathers = Method::Compare});
    add("memchr", {.Parameters = {ReadsBlock, Number, Size}, .Returns = IntoFirst});
    add("memset", {.Parameters = {WritesBlock, Number, Size}, .Returns = IntoFirst});
    add("memcpy memmove", {.Parameters = {WritesBlock, ReadsBlock, Size}, .Returns = IntoFirst});
    // It stands for a member of a FIFO class while the plan is made.
    add("rm_struct.stream.object", {.Parameters = {WritesBlock, Size}});
    add("bzero", {.Parameters = {WritesBlock, Size}});
    add("qsort", {.Parameters = {WritesBlock, Count, Size, Comparator}, .Gathers = Method::Sort});
    add("bsearch", {.Parameters = {OtherPointer, ReadsBlock, Count, Size, Comparator},
                    .Gathers = Method::Search});
    add("frexp frexpf modff", {.Parameters = {Number, WritesScalar}, .ScalarBytes = 4});
    add("modf", {.Parameters = {Number, WritesScalar}, .ScalarBytes = 8});
    add("sincosf", {.Parameters = {Number, WritesScalar, WritesScalar}, .ScalarBytes = 4});
    add("sincos", {.Parameters = {Number, WritesScalar, WritesScalar}, .ScalarBytes = 8});
    add("rand_r", {.Parameters = {WritesScalar}, .ScalarBytes = 4});
  }

  void addInputAndOutput() {
    add("puts perror", {.Parameters = {ReadsString}, .Reenters = WhileWaiting});
    add("fputs", {.Parameters = {ReadsString, OtherPointer}, .Reenters = WhileWaiting});
    add("fgets", {.Parameters = {WritesBlock, IntSize, OtherPointer},
                  .Returns = IntoFirst,
                  .Reenters = WhileWaiting});
    add("printf", {.Parameters = {PrintFormat}, .Reenters = WhileWaiting});
    add("fprintf", {.Parameters = {OtherPointer, PrintFormat}, .Reenters = WhileWaiting});
    add("scanf", {.Parameters = {ScanFormat}, .Reenters = WhileWaiting});
    add("fscanf", {.Parameters = {OtherPointer, ScanFormat}, .Reenters = WhileWaiting});
    for (auto [Name, Block] : {std::pair("read", WritesBlock), std::pair("write", ReadsBlock)}) {
      add(std::string("f") + Name, {.Parameters = {Block, Size, Count, OtherPointer},
                                    .Returns = ElementsDone,
                                    .Gathers = Method::Stream,
                                    .Reenters = WhileWaiting});
      LibraryFunction Row = {.Parameters = {Descriptor, Block, Size},
                             .Returns = BytesDone,
                             .Gathers = Method::AtOnce,
                             .Reenters = WhileWaiting};
      add(Name, Row);
      Row.Parameters.push_back(Number);
      add(std::string("p") + Name, Row);
    }
  }

  /// Those of libstdc++ for strings, blocks and numbers.
  void addStreams() {
    add("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
        {.Parameters = {OtherPointer, ReadsString}, .Reenters = ThroughStreamBuffer});
    add("_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
        {.Parameters = {OtherPointer, ReadsBlock, Size}, .Reenters = ThroughStreamBuffer});
    add("_ZNSo5writeEPKcl", {.Parameters = {OtherPointer, ReadsBlock, Size},
                             .Gathers = Method::AtOnce,
                             .Reenters = ThroughStreamBuffer});
    add("_ZNSi4readEPcl", {.Parameters = {OtherPointer, WritesBlock, Size},
                           .Returns = InputStream,
                           .Gathers = Method::AtOnce,
                           .Reenters = ThroughStreamBuffer});
    for (auto [Names, Bytes] :
         {std::pair("_ZNSirsERs _ZNSirsERt", 2), std::pair("_ZNSirsERi _ZNSirsERj _ZNSirsERf", 4),
          std::pair("_ZNSirsERl _ZNSirsERm _ZNSirsERd", 8)})
      add(Names, {.Parameters = {OtherPointer, WritesScalar},
                  .Reenters = ThroughStreamBuffer,
                  .ScalarBytes = Bytes});
  }

  void addTime() {
    auto AddWith = [&](Struct Takes, StringRef Names, LibraryFunction Row) {
      Row.Gathers = Method::AtOnce;
      Row.Takes = Takes;
      add(Names, Row);
    };
    add("time", {.Parameters = {WritesScalar}, .ScalarBytes = 8});
    AddWith(Struct::Calendar, "mktime timegm", {.Parameters = {WritesStruct}});
    AddWith(Struct::Calendar, "asctime", {.Parameters = {ReadsStruct}});
    AddWith(Struct::Calendar, "strftime",
            {.Parameters = {OtherPointer, Number, OtherPointer, ReadsStruct}});
    AddWith(Struct::Calendar, "localtime_r gmtime_r",
            {.Parameters = {OtherPointer, WritesStruct}, .Returns = WrittenStruct});
    AddWith(Struct::SecondsAndFraction, "timespec_get", {.Parameters = {WritesStruct, Number}});
    AddWith(Struct::SecondsAndFraction, "clock_gettime", {.Parameters = {Number, WritesStruct}});
    AddWith(Struct::SecondsAndFraction, "gettimeofday",
            {.Parameters = {WritesStruct, OtherPointer}});
    AddWith(Struct::SecondsAndFraction, "nanosleep",
            {.Parameters = {ReadsStruct, WritesStruct},
             .Returns = Interrupted,
             .Reenters = WhileWaiting});
    AddWith(Struct::ResourceUsage, "getrusage", {.Parameters = {Number, WritesStruct}});
  }

  /// With `_FORTIFY_SOURCE`, glibc's headers call variants that take a flag or the room at hand
  /// too.
  void addFortified() {
    auto AddAt = [&](unsigned Place, unsigned Count, StringRef Names) {
      for (const StringRef Name : split(Names, ' ')) {
        LibraryFunction Row = Rows.at(Name);
        Row.Parameters.insert(Row.Parameters.begin() + Place, Count, Number);
        Rows[("__" + Name + "_chk").str()] = Row;
      }
    };
    AddAt(0, 1, "printf");
    AddAt(1, 1, "fprintf fgets fread");
    AddAt(1, 2, "sprintf vsprintf");
    AddAt(2, 1, "strcpy stpcpy strcat");
    AddAt(2, 2, "snprintf vsnprintf");
    AddAt(3, 1, "strncpy strncat memcpy memmove memset read");
    AddAt(4, 1, "pread");
  }
};

} // namespace

std::optional<unsigned> LibraryFunction::indexOf(Role Wanted) const {
  const Role *Found = find(Parameters, Wanted);
  return Found == Parameters.end() ? std::nullopt
                                   : std::optional<unsigned>(Found - Parameters.begin());
}

const LibraryFunction *libraryFunctionOf(const CallBase &Call) {
  static const StringMap<LibraryFunction> Rows = LibraryTable().Rows;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic())
    return nullptr;
  StringRef Name = Callee->getName();
  if (!Name.consume_front("__isoc99_"))
    Name.consume_front("__isoc23_");
  const auto Found = Rows.find(Name);
  if (Found == Rows.end() || Callee->arg_size() != Found->second.Parameters.size())
    return nullptr;
  for (auto [Does, Given] :
       zip_equal(Found->second.Parameters, Callee->getFunctionType()->params()))
    if (((Does == Role::Size || Does == Role::Count) &&
         Given != Call.getDataLayout().getIndexType(Call.getContext(), 0)) ||
        (Does == Role::IntSize && !Given->isIntegerTy()) ||
        (Does == Role::Descriptor && !Given->isIntegerTy(32)))
      return nullptr;
  return &Found->second;
}

int64_t sizeOf(LibraryFunction::Struct Kind, const Module &M) {
  const Triple Target = Triple(M.getTargetTriple());
  const int64_t Long = M.getDataLayout().getPointerSize();
  // The older 32-bit targets call other symbols when their time has 64 bits.
  const int64_t Time = Target.isRISCV() || Target.isWasm() || Target.isX32() ? 8 : Long;
  switch (Kind) {
  case LibraryFunction::Struct::SecondsAndFraction:
    return 2 * Time;
  case LibraryFunction::Struct::Calendar:
    // Nine `int`s, and except on Windows the zone's offset and name.
    return Target.isOSWindows() ? 36 : static_cast<int64_t>(alignTo(36, Long)) + (2 * Long);
  case LibraryFunction::Struct::ResourceUsage:
    return (4 * Time) + (14 * Long);
  case LibraryFunction::Struct::None:
    break;
  }
  return 0;
}

} // namespace rmstruct
