//===- JSON.cpp - What every stored format shares -------------------------===//

#include "driver/JSON.h"

#include "driver/Files.h"
#include "driver/Tool.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {

json::Value toJSONText(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

std::string toLine(const json::Value &Value) { return formatv("{0}\n", Value); }

std::string toIndented(const json::Value &Value) { return formatv("{0:2}\n", Value); }

Expected<json::Value> readVersioned(const Twine &Path, int64_t Known) {
  Expected<std::unique_ptr<MemoryBuffer>> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  return parseVersioned((*Text)->getBuffer(), Path, Known);
}

Expected<json::Value> parseVersioned(StringRef Text, const Twine &Path, int64_t Known) {
  Expected<json::Value> Value = json::parse(Text);
  if (!Value)
    return fileError(Path, "damaged JSON: " + toString(Value.takeError()));
  const json::Object *Fields = Value->getAsObject();
  std::optional<int64_t> Format = Fields ? Fields->getInteger("format") : std::nullopt;
  if (!Format)
    return fileError(Path, "has no \"format\"");
  if (*Format > Known)
    return make_error<NewerFormat>(Path + ": format " + Twine(*Format) +
                                       " is newer than this tool's format " + Twine(Known) +
                                       "; use a newer rm-struct",
                                   inconvertibleErrorCode());
  return Value;
}

} // namespace rmstruct
