// The bearer token, which is asked for when the server wants one and kept for this tab alone.

const KEY = 'backwind.token';
const dialog = document.getElementById('token');
const forget = document.getElementById('forget-token');
let asking;

export const token = () => sessionStorage.getItem(KEY);

/** Resolves once there is a token to try other than `refused`. Callers share one dialog. */
export async function replaceToken(refused) {
  if (token() === refused) {
    asking ??= ask(refused !== null).finally(() => (asking = null));
    await asking;
  }
}

async function ask(again) {
  const input = dialog.querySelector('input');
  dialog.querySelector('.fault').hidden = !again;
  dialog.returnValue = '';
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener('close', resolve, { once: true }));
  if (!dialog.returnValue) {
    throw new Error('This server needs a token.');
  }
  sessionStorage.setItem(KEY, input.value.trim());
  input.value = '';
  forget.hidden = false;
}

forget.hidden = token() === null;
forget.addEventListener('click', () => {
  sessionStorage.removeItem(KEY);
  location.reload();
});
