core_sources += files(
  'adaptive.c',
  'collaborative.c',
  'denoise.c',
  'finish.c',
  'learned.c',
  'prepare.c',
  'regress.c',
  'roles.c',
  'settings.c',
  'steady.c',
  'survey.c',
  'workspace.c',
)
fused_sources += files('cpu-stages.c')
