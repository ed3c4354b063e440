#include "stack/binary_file.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "cellular/files.h"
#include "stack/filters.h"
#include "stack/sealing.h"
#include "support/errors.h"
#include "support/scratch_folder.h"

namespace cellular::testing {
namespace {

// Assembled from docs/filter-file.md without the library's help. It must never change.
constexpr unsigned char kVersion1[] = {
#include "stack/version1.inc"
};
std::string version1() { return {std::begin(kVersion1), std::end(kVersion1)}; }

void expect_refused(const std::string& bytes, const std::string& why) {
  EXPECT_THAT(
      [&] { decode_filter(bytes, "my.stackfilter"); },
      ::testing::AllOf(fails_with<FileError>("'my.stackfilter'"), fails_with<FileError>(why)));
}

TEST(FilterFile, Version1StillMeansWhatItDid) {
  PatternSet first(3);
  for (const Pattern p : {1, 3, 5, 6, 7}) first.insert(p);
  const StackDefinition expected{
      {{{{{-1, 0}, {0, 0}, {2, 1}}}, StackGate::named("20"), first},
       {StackWindow::named("3x3"), StackGate::named("extremes"), PatternSet::majority(9)}},
      {{"purpose", "kept for ever"}}};
  EXPECT_TRUE(StackDefinition::of(decode_filter(version1(), "")) == expected);
}

TEST(FilterFile, KeepsEverythingThroughSavingAndLoading) {
  const ScratchFolder folder;
  const StackFilter filter = StackDefinition::make_filter(
      {{random_stage(StackWindow::named("1x1"), StackGate::named("0.3"), 1, 1),
        random_stage(StackWindow::named("5x1"), StackGate::named("255"), 3, 2),
        random_stage(StackWindow::named("ball7"), {}, 5, 4),
        random_stage(StackWindow::named("round21"), StackGate::named("extremes"), 50, 3)},
       {{"", ""}, {"a", std::string("\0\n\xFF", 3)}, {"a", "again"}}});
  filter.save(folder / "f");
  EXPECT_TRUE(StackDefinition::of(StackFilter::load(folder / "f")) == StackDefinition::of(filter));
  EXPECT_EQ(folder.entries(), 1);
}

TEST(FilterFile, IsRefusedIfAnyBitIsFlippedOrItsLengthChanges) {
  const std::string good = version1();
  for (size_t bit = 0; bit < 8 * good.size(); ++bit) {
    std::string bad = good;
    bad[bit / 8] ^= static_cast<char>(1 << bit % 8);
    expect_refused(bad, "filter file");
  }
  for (size_t size = 0; size < good.size(); ++size)
    expect_refused(good.substr(0, size), "filter file");
  expect_refused(good + '\0', "should have");
}

TEST(FilterFile, IsCheckedEvenIfItsChecksumIsRight) {
  const std::string good = version1();
  expect_refused(with_byte(good, 8, 4), "version 4 filter file, and needs a newer cellmat");
  expect_refused(with_byte(good, 8, 0), "version is 0");
  expect_refused(with_byte(good, 16, 0), "stages is 0");
  expect_refused(with_byte(good, 16, 200), "stages is 200");
  expect_refused(with_byte(good, 17, 0), "samples in the window is 0");
  expect_refused(with_byte(good, 17, 26), "samples in the window is 26");
  expect_refused(with_byte(good, 18, -13), "dx is -13");
  expect_refused(with_byte(good, 18, 0), "raster order");
  expect_refused(with_byte(good, 20, -13), "frame is -13");
  expect_refused(with_byte(good, 27, 3), "kind is 3");
  expect_refused(with_byte(good, 33, 0x7F), "ends too soon");
  expect_refused(with_byte(good, 34, 0), "does not unpack");
  expect_refused(resealed(good + "x"), "ends too soon");
}

TEST(FilterFile, IsRefusedIfATableIsNoStackFilter) {
  // zstd stores a table of one byte as it is, just before the checksum.
  const std::string good = encode_filter(
      StackDefinition::make_filter({{{{{{0, 0}, {1, 0}}}, {}, PatternSet::majority(2)}}}));
  ASSERT_EQ(good[good.size() - 5], 0b1000);
  for (const int table : {0b0000, 0b1111, 0b0110, 0b1001, 0b1'1000}) {
    expect_refused(with_byte(good, good.size() - 5, table), "constant or not monotone");
  }
  PatternSet table = PatternSet::majority(9);
  table.insert(1);
  EXPECT_THAT(
      [&] {
        StackDefinition::make_filter({{{StackWindow::named("3x3"), {}, table}}});
      },
      fails_with("monotone"));
}

TEST(FilterFile, NamesAPathThatCannotBeUsed) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { StackFilter::load(folder / "absent"); },
              fails_with<FileError>("absent': No such file"));
  EXPECT_THAT([&] { StackFilter::load(folder.path()); }, fails_with<FileError>("Is a directory"));
  EXPECT_THAT([&] { StackFilter::built_in().save(folder / "absent/f"); },
              fails_with<FileError>("absent/f': No such file"));
  EXPECT_THAT([&] { StackFilter::built_in().save(folder.path()); },
              fails_with<FileError>("Is a directory"));
}

TEST(WriteFile, LeavesTheOldFileIfTheDiskFills) {
  const ScratchFolder folder;
  write_file(folder / "f", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THAT([&] { write_file(folder / "f", "too long"); }, fails_with<FileError>("too large"));
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(read_file(folder / "f", 100), "old");
  EXPECT_EQ(folder.entries(), 1);
}

TEST(WriteFile, FollowsALinkAndKeepsThePermissions) {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  write_file(folder / "f", "old");
  fs::permissions(folder / "f", fs::perms::owner_all);
  fs::create_symlink("f", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(read_file(folder / "f", 3), "new");
  EXPECT_EQ(fs::status(folder / "f").permissions(), fs::perms::owner_all);
}

}  // namespace
}  // namespace cellular::testing
