//===- Known.cpp - The findings that have been accepted -------------------===//

#include "fuzz/campaign/Known.h"

#include "driver/Files.h"
#include "driver/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rmstruct {

Expected<KnownFindings> KnownFindings::read(StringRef Path) {
  KnownFindings Known;
  if (Path.empty())
    return Known;
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  const Regex IsId("^[a-z-]+-[0-9a-f]{6}$");
  for (line_iterator Line(**File); !Line.is_at_end(); ++Line) {
    const auto [Id, Rest] = getToken(*Line);
    const StringRef Link = getToken(Rest).first;
    if (Id.empty() || Id.starts_with("#"))
      continue;
    if (!IsId.match(Id) || Link.empty() || Link == "#")
      return fileError(Path + ":" + Twine(Line.line_number()),
                       "expected a finding's ID and a link, as in "
                       "`mismatch-3fa2c1 https://example.org/issues/7`");
    Known.Links[Id.str()] = Link;
  }
  return Known;
}

/// A luckier reduction changes a finding's ID, but the old one is then still that of a member.
static std::vector<std::string> idsOf(const Finding &Found) {
  std::vector<std::string> Ids = {Found.Why.id()};
  for (const Failure *Member : Found.Members)
    if (Member->Reduced)
      Ids.push_back(Member->Why.id());
  return Ids;
}

StringRef KnownFindings::linkOf(StringRef Id) const {
  const auto Entry = Links.find(Id.str());
  return Entry == Links.end() ? StringRef() : Entry->second;
}

StringRef KnownFindings::linkOf(const Finding &Found) const {
  for (const std::string &Id : idsOf(Found))
    if (auto Entry = Links.find(Id); Entry != Links.end())
      return Entry->second;
  return "";
}

std::map<std::string, std::string> KnownFindings::absentFrom(ArrayRef<Finding> Findings) const {
  std::map<std::string, std::string> Absent = Links;
  for (const Finding &Found : Findings)
    for (const std::string &Id : idsOf(Found))
      Absent.erase(Id);
  return Absent;
}

} // namespace rmstruct
