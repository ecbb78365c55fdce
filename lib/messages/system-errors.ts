export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** What to tell the user of one of the system's own refusals, such as a file that may not be read. */
export function systemMessage(error: unknown): string | undefined {
  if (!(error instanceof Error && 'syscall' in error)) return undefined;
  if (!['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '')) return error.message;
  return 'the disk is full. Free some space, with "affinage gc" for example, and run again: finished tasks are kept.';
}
