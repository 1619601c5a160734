/* Does with a program what Windows does for a player: shell.exe describe|click|prompt PROGRAM COMMAND_LINE */
#include <stdio.h>
#include <windows.h>

/* What the file's properties show. */
static int describe(const wchar_t *program) {
    static char block[1 << 16];
    wchar_t *name;
    VS_FIXEDFILEINFO *numbers;
    UINT length;
    HICON large = NULL, little = NULL;
    if (!GetFileVersionInfoW(program, 0, sizeof block, block) ||
        !VerQueryValueW(block, L"\\", (void **)&numbers, &length) ||
        !VerQueryValueW(block, L"\\StringFileInfo\\040904B0\\ProductName", (void **)&name, &length)) {
        return 1;
    }
    ExtractIconExW(program, 0, &large, &little, 1);
    printf("%ls %d.%d.%d with %d icons\n", name, HIWORD(numbers->dwFileVersionMS), LOWORD(numbers->dwFileVersionMS),
           HIWORD(numbers->dwFileVersionLS), (large != NULL) + (little != NULL));
    return 0;
}

/* Runs it to its end, and gives it no stream. */
static int run(const wchar_t *program, wchar_t *command_line, DWORD flags) {
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    DWORD status = 2;
    SetStdHandle(STD_INPUT_HANDLE, NULL);
    SetStdHandle(STD_OUTPUT_HANDLE, NULL);
    SetStdHandle(STD_ERROR_HANDLE, NULL);
    if (CreateProcessW(program, command_line, NULL, NULL, FALSE, flags, NULL, NULL, &startup, &process)) {
        WaitForSingleObject(process.hProcess, INFINITE);
        GetExitCodeProcess(process.hProcess, &status);
    }
    return status;
}

/* Runs it from a new console, and prints that console's first line. */
static int prompt(const wchar_t *program, wchar_t *command_line) {
    char line[80];
    DWORD length = 0;
    AllocConsole();
    /* Wine would hand the console on even to a program for a window, which Windows does not. */
    int status = run(program, command_line, DETACHED_PROCESS);
    HANDLE screen = CreateFileW(L"CONOUT$", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    ReadConsoleOutputCharacterA(screen, line, sizeof line, (COORD){0, 0}, &length);
    printf("%.*s\n", (int)length, line);
    return status;
}

int wmain(int count, wchar_t **words) {
    if (count != 4) {
        return 2;
    }
    if (wcscmp(words[1], L"describe") == 0) {
        return describe(words[2]);
    }
    FreeConsole();
    return wcscmp(words[1], L"prompt") == 0 ? prompt(words[2], words[3]) : run(words[2], words[3], 0);
}
