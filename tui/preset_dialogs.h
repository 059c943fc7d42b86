/* Saving, opening and managing presets, and the selection that was never saved. */
#ifndef TUI_PRESET_DIALOGS_H
#define TUI_PRESET_DIALOGS_H

#include "tui/screen.h"

void preset_dialogs_save(struct screen *screen);
void preset_dialogs_manage(struct screen *screen);

void preset_dialogs_offer_unsaved(struct screen *screen);
void preset_dialogs_restore_unsaved(struct screen *screen);
/* Writes the selection away if it has changed since it was opened or saved. */
bool preset_dialogs_keep_unsaved(struct screen *screen, struct error *error);

#endif
