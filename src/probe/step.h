/* Gets a thread past a breakpoint that stays planted, so that no other thread can slip by.
 *
 * The replaced instruction is emulated, or runs in a slot near it. Slots go first in the unused end
 * of an object's last page of code, which takes no syscall, and then in areas that we map. */
#ifndef PROBE_STEP_H
#define PROBE_STEP_H

#include "probe/space.h"

/* Changes the registers so that the thread goes on correctly. Returns false if it took lifting the
 * breakpoint to do that. */
bool step_past(struct space *space, struct task *task, struct breakpoint *breakpoint,
               struct registers *registers);

enum slot_position { NOT_IN_SLOT, BEFORE_INSTRUCTION, AFTER_INSTRUCTION };

/* Moves a thread that is in a slot to the same point in the program's own code. */
enum slot_position step_out_of_slot(const struct space *space, struct registers *registers);

/* Gives back all slots. No thread may run in one again. Without a parked task, areas stay mapped.
 */
void step_release_slots(struct space *space, struct task *parked);

#endif
