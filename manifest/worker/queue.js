// Returns a function that runs the tasks that it is given one after another.
export const createQueue = () => {
  let last = Promise.resolve();
  return (task) => {
    last = last.then(task, task);
    return last;
  };
};
