/* Folders that a test makes for itself. */
#ifndef TESTS_SUPPORT_FOLDER_H
#define TESTS_SUPPORT_FOLDER_H

/* With its files. It must have no subfolders. */
void remove_folder(const char *path);
#endif
