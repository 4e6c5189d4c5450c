import js from '@eslint/js';
import globals from 'globals';

const markup = (property) => ({ property, message: 'Users’ text must stay text: make elements with h().' });

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      curly: 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(markup)],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['src/test/**'], languageOptions: { globals: globals.node } },
];
