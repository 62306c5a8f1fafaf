//===- Attributes.cpp - The attributes and metadata that stay true --------===//

#include "rewrite/Attributes.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {
namespace {

// The lists are text, since each version of LLVM has only some of the names.

/// They choose a register or an extension, or speak of a value that is passed as it was.
constexpr StringLiteral OfValue =
    "signext zeroext noext inreg nest swiftself swiftasync swifterror immarg noundef nonnull "
    "nofpclass range";

/// The same bytes are read, written and freed through the same pointers, wherever they now lie.
constexpr StringLiteral OfSameBytes = "noalias nofree readnone readonly writeonly";

/// The ABI, and what becomes of an address, as long as no result goes through memory.
constexpr StringLiteral OfSameSignature =
    "byval byref sret inalloca preallocated alignstack elementtype returned captures nocapture "
    "allocptr";

/// The pass adds no call but of the program's own allocator, no exception and no endless loop.
constexpr StringLiteral OfControl =
    "convergent mustprogress nocallback nodivergencesource noduplicate nofree norecurse noreturn "
    "nosync nounwind returns_twice willreturn";

/// They are orders to the compiler, and claim nothing.
constexpr StringLiteral Orders =
    "alignstack alwaysinline builtin cold coro_elide_safe coro_only_destroy_when_complete "
    "disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint "
    "jumptable minsize naked nobuiltin nocf_check noimplicitfloat noinline nomerge nonlazybind "
    "noprofile noredzone nosanitize_bounds nosanitize_coverage null_pointer_is_valid optdebug "
    "optforfuzzing optnone optsize presplitcoroutine safestack sanitize_address "
    "sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag "
    "sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread "
    "sanitize_type shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong "
    "strictfp uwtable vscale_range";

AttributeMask allBut(ArrayRef<StringRef> Lists) {
  std::bitset<Attribute::EndAttrKinds> Kept;
  for (const StringRef List : Lists)
    for (const StringRef Name : split(List, ' '))
      Kept.set(Attribute::getAttrKindFromName(Name));
  AttributeMask Mask;
  for (unsigned Kind = Attribute::None + 1; Kind < Attribute::EndAttrKinds; ++Kind)
    if (!Kept[Kind])
      Mask.addAttribute(static_cast<Attribute::AttrKind>(Kind));
  return Mask;
}

} // namespace

StaleAttributes::StaleAttributes()
    : OfPointer(allBut({OfValue, OfSameBytes, OfSameSignature})),
      OfChannel(allBut({OfValue, OfSameBytes})), OfFunction(allBut({OfControl, Orders})) {}

void keepMetadataOfSameBytes(Instruction &Access) {
  Access.dropUnknownNonDebugMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
       LLVMContext::MD_access_group, LLVMContext::MD_range, LLVMContext::MD_nonnull,
       LLVMContext::MD_noundef, LLVMContext::MD_nontemporal, LLVMContext::MD_annotation,
       LLVMContext::MD_mmra, LLVMContext::MD_pcsections});
}

} // namespace rmstruct
