//===- DriverTest.cpp - What the command-line tests cannot reach ----------===//

#include "driver/Files.h"
#include "driver/Input.h"
#include "driver/Programs.h"
#include "driver/Progress.h"
#include "driver/ReadIR.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamWriter.h"
#include "llvm/Support/FileSystem.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace rmstruct;

namespace {

class DriverTest : public testing::Test {
protected:
  std::string write(StringRef Name, StringRef Contents) {
    cantFail(writeFileAtomically(Folder.file(Name), Contents));
    return Folder.file(Name);
  }

  static std::string contents(StringRef Path) {
    return cantFail(readFile(Path))->getBuffer().str();
  }

  std::string parseError(StringRef Bytes) {
    return toString(parseModule(MemoryBufferRef(Bytes, "in.bc"), Context).takeError());
  }

  TemporaryFolder Folder = cantFail(TemporaryFolder::create());
  LLVMContext Context;
};

TEST_F(DriverTest, OldContentsStayUntilTheWriteEnds) {
  const std::string Path = write("out", "old");
  cantFail(writeFileAtomically(Path, [&](raw_ostream &OS) {
    OS << "new";
    OS.flush();
    EXPECT_EQ(contents(Path), "old");
  }));
  EXPECT_EQ(contents(Path), "new");
}

TEST_F(DriverTest, WriteFollowsLinksAndKeepsPermissions) {
  const std::string Target = write("target", "old");
  const sys::fs::perms Private = sys::fs::owner_read | sys::fs::owner_write;
  ASSERT_FALSE(sys::fs::setPermissions(Target, Private));
  ASSERT_FALSE(sys::fs::create_link(Target, Folder.file("link")));
  write("link", "new");
  EXPECT_EQ(contents(Target), "new");
  EXPECT_EQ(*sys::fs::getPermissions(Target), Private);
}

TEST_F(DriverTest, WritesScriptsInFoldersWithPercentSigns) {
  ASSERT_FALSE(sys::fs::create_directory(Folder.file("100%")));
  const std::string Path = Folder.file("100%/run.sh");
  EXPECT_EQ(toString(writeFileAtomically(Path, "true\n", FileMode::Executable)), "");
  EXPECT_TRUE(sys::fs::can_execute(Path));
}

TEST_F(DriverTest, TemporaryFolderGoesWithItsContents) {
  std::string Path;
  {
    const TemporaryFolder Inner = cantFail(TemporaryFolder::create());
    Path = Inner.path();
    cantFail(writeFileAtomically(Inner.file("entry"), "text"));
  }
  EXPECT_FALSE(sys::fs::exists(Path));
}

TEST_F(DriverTest, CompilesAndLinksSourceWithIR) {
  const std::vector<std::string> Paths = {
      write("a.c", "int f(void); int main(void) { return f() + VALUE; }"),
      write("b.ll", "define i32 @f() {\n ret i32 1\n}")};
  auto M = loadInputs(Paths, {.OptLevel = 0, .Flags = {"-DVALUE=2"}}, Context);
  ASSERT_EQ(toString(M.takeError()), "");
  EXPECT_FALSE((*M)->getFunction("f")->isDeclaration());
  EXPECT_NE((*M)->getFunction("main")->getSubprogram(), nullptr);
  EXPECT_FALSE((*M)->getFunction("main")->hasOptNone());
}

TEST_F(DriverTest, EveryTruncationOfBitcodeIsAnError) {
  const auto M = cantFail(readModule(write("f.ll", "define void @f() {\n ret void\n}"), Context));
  std::string Bitcode;
  raw_string_ostream OS(Bitcode);
  WriteBitcodeToFile(*M, OS);
  ASSERT_EQ(parseError(Bitcode), "");
  for (size_t Size = 0; Size < Bitcode.size(); ++Size)
    EXPECT_TRUE(parseError(Bitcode.substr(0, Size)).starts_with("in.bc: truncated")) << Size;
}

TEST_F(DriverTest, RefusesBitcodeOfANewerLLVM) {
  SmallString<64> Bitcode;
  {
    BitstreamWriter Stream(Bitcode);
    Stream.Emit(0xDEC04342, 32);
    Stream.EnterSubblock(bitc::IDENTIFICATION_BLOCK_ID, 5);
    Stream.EmitRecord(bitc::IDENTIFICATION_CODE_STRING, arrayRefFromStringRef("LLVM99.1.0"));
    Stream.ExitBlock();
  }
  EXPECT_TRUE(parseError(Bitcode).starts_with("in.bc: bitcode from LLVM 99.1.0 is newer"));
}

TEST(ProgramsTest, AMissingProgramNamesItsPackage) {
  EXPECT_EQ(toString(findProgram("rm-struct-absent", "absent-tools").takeError()),
            "cannot find rm-struct-absent in PATH; install the Debian package absent-tools");
}

class FakeTerminal : public raw_string_ostream {
public:
  using raw_string_ostream::raw_string_ostream;
  bool is_displayed() const override { return true; }
};

TEST(ProgressTest, ShowsOnlyOnATerminalAndErasesItself) {
  std::string Text;
  raw_string_ostream Pipe(Text);
  Progress(Pipe).show(1, 2, "seeds");
  EXPECT_EQ(Text, "");

  FakeTerminal Terminal(Text);
  Progress(Terminal).show(1, 2, "seeds");
  EXPECT_TRUE(StringRef(Text).contains("[1/2] seeds"));
  EXPECT_TRUE(Text.ends_with("\r\033[K"));
}

} // namespace
