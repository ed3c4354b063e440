#include "stack/measuring/repertoire.h"

#include <algorithm>

#include "stack/binary_file.h"

namespace cellular {
namespace {

// For each filter, a line with its impulses, its subject, its share in thousandths and the size of
// its filter file, and then that file. The shares for one subject rise.
constexpr unsigned char kRepertoireFile[] = {
#include "stack/auto.inc"
};

constexpr std::array kTrainedKinds{ImpulseKind::random, ImpulseKind::salt_pepper,
                                   ImpulseKind::salt};
// In the order of Subject.
constexpr std::array<std::string_view, 7> kSubjectNames{"photo", "smooth", "bold",  "thin",
                                                        "paper", "slate",  "grainy"};

// A filter serves up to this many times the share that it was trained for, and this much more at
// most. One that is too weak leaves specks, which cost more than the detail that a stronger one
// takes.
constexpr double kServedShares = 1.3;
constexpr double kServedExcess = 0.04;

// A frame shows other noise if its share differs by this factor and by this much besides. Chance
// alone moves the share of a small frame by nearly as much.
constexpr double kOtherShareFactor = 1.5;
constexpr double kOtherShareMargin = 0.002;
// A frame in which no impulses were found still has them if as many of its pixels stand out as
// before, to within this factor. More would hold a filter over a cut to clean, fine detail.
constexpr double kSameOutlierRatio = 1.15;
// A smaller change is followed once this many frames in a row have asked for it.
constexpr int kPatienceInFrames = 12;
// A frame asks only if its share is past the step between two filters by this factor.
constexpr double kDeadBand = 1.1;

// It does to dark specks what `filter` does to bright ones.
StackFilter for_negatives(const StackFilter& filter) {
  std::vector<StackStage> stages = StackDefinition::of(filter).stages;
  for (StackStage& stage : stages) {
    PatternSet dual(stage.table.samples());
    for (Pattern p = 0; p <= dual.full(); ++p) {
      if (!stage.table.contains(dual.full() - p)) dual.insert(p);
    }
    stage.table = std::move(dual);
  }
  return StackDefinition::make_filter({.stages = std::move(stages)});
}

std::vector<BankFilter> read_repertoire() {
  std::istringstream file({std::begin(kRepertoireFile), std::end(kRepertoireFile)});
  file.imbue(std::locale::classic());
  std::vector<BankFilter> all;
  std::string impulses;
  std::string subject_name;
  int thousandths = 0;
  const auto add = [&](ImpulseKind kind, Subject subject, const StackFilter& filter) {
    all.push_back({text(name_of(kind), '-', kSubjectNames[static_cast<int>(subject)], '-',
                        thousandths / 10.0),
                   kind, subject, thousandths / 1000.0, filter});
  };
  const auto name_of_kind = [](ImpulseKind kind) { return name_of(kind); };
  for (std::streamsize size = 0; file >> impulses >> subject_name >> thousandths >> size;) {
    std::string bytes(size, '\0');
    file.ignore().read(bytes.data(), size);
    const StackFilter filter = decode_filter(bytes, "a built-in filter");
    const ImpulseKind kind = *std::ranges::find(kTrainedKinds, impulses, name_of_kind);
    const auto subject = static_cast<Subject>(std::ranges::find(kSubjectNames, subject_name) -
                                              kSubjectNames.begin());
    add(kind, subject, filter);
    if (kind == ImpulseKind::salt) add(ImpulseKind::pepper, subject, for_negatives(filter));
    if (subject == Subject::paper) add(kind, Subject::slate, for_negatives(filter));
  }
  std::ranges::stable_sort(all, {}, [](const auto& s) { return std::pair(s.kind, s.subject); });
  return all;
}

bool is_other_noise(const ImpulseEstimate& latest, const ImpulseEstimate& before) {
  const auto [fewest, most] = std::minmax(latest.outlier_share, before.outlier_share);
  if (latest.kind == ImpulseKind::none && most < kSameOutlierRatio * fewest) return false;
  const auto [less, more] = std::minmax(latest.share, before.share);
  return more > kOtherShareFactor * (latest.kind == before.kind ? less : 0) + kOtherShareMargin;
}

}  // namespace

const std::vector<BankFilter>& filter_bank() {
  static const std::vector<BankFilter> all = read_repertoire();
  return all;
}

const BankFilter* bank_filter_for(const ImpulseEstimate& estimate) {
  const BankFilter* best = nullptr;
  for (const BankFilter& each : filter_bank()) {
    if (each.kind != estimate.kind || each.subject != estimate.subject) continue;
    best = &each;
    if (estimate.share <= min(kServedShares * each.share, each.share + kServedExcess)) break;
  }
  return best;
}

void SteadyChoice::update(const ImpulseEstimate& latest) {
  const auto agrees_at = [&](double factor) {
    return bank_filter_for({latest.kind, latest.share * factor, latest.subject}) == bank_filter_;
  };
  const bool agrees =
      latest.is_mosaic == estimate_.is_mosaic && (agrees_at(kDeadBand) || agrees_at(1 / kDeadBand));
  disagreeing_frames_ = agrees ? 0 : disagreeing_frames_ + 1;
  if (has_chosen_ && disagreeing_frames_ < kPatienceInFrames && !is_other_noise(latest, estimate_))
    return;
  estimate_ = latest;
  bank_filter_ = bank_filter_for(latest);
  has_chosen_ = true;
  disagreeing_frames_ = 0;
}

}  // namespace cellular
