#pragma once

#include "runtime/lanes/lanes.h"
#include "runtime/planted_faults.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const PlantedFault& k, Team team, PlantedFault::Scratch& scratch) {
  using Kind = PlantedFault::Kind;
  using Ints = Vec<int32_t>;
  int32_t* const out = k.out + (k.kind == Kind::teams_race ? 0 : team.x) * kLanes;
  int32_t* const counter = k.out + k.teams * kLanes;

  team.warps(2, [&](int half) {
    if (k.kind == Kind::stale_scratch) return;
    store(scratch.row + (k.kind == Kind::members_race ? 0 : half * kLanes), Ints(0));
  });
  team.warps(1, [&](int /*only*/) {
    store(scratch.row, load(scratch.row) + Ints::index());
    if (k.kind != Kind::lane_reads_without_sync) sync_lanes();
    const Ints next = load(scratch.row + 1);
    if (k.kind != Kind::lane_overwrites_without_sync) sync_lanes();
    store(scratch.row, next);
    store(out, next);
  });
  team.items(kLanes, [&](int i) {
    const int ticket = atomic_add(counter, 1);
    if (k.kind == Kind::order_of_teams) put(out + i, ticket / kLanes);
    if (k.kind == Kind::order_of_members) put(out + i, ticket % kLanes);
    if (k.kind == Kind::out_of_bounds) put(out + i, get(counter + 1));
    if (k.kind == Kind::misaligned) {
      put(out + i, get(reinterpret_cast<const int32_t*>(reinterpret_cast<char*>(scratch.row) + 2)));
    }
  });
  if (k.kind == Kind::write_between_phases) put(scratch.row, 1);
}
CELLULAR_KERNEL(PlantedFault);

}  // namespace cellular::LANE_LAYER
